package io.millrace.differ

import io.millrace.differ.Settings._
import org.apache.spark.serializer.KryoSerializer

/** Makes Spark's settings. */
object SettingsGenerator {
  private val Bypass = "spark.shuffle.sort.bypassMergeThreshold"
  private val FastMerge = "spark.shuffle.unsafe.fastMergeEnabled"
  private val UserCodec = classOf[ZipCodec].getName

  def atStart(dice: Dice): Settings = {
    import dice.setting
    val kryo = classOf[KryoSerializer].getName
    val conf = setting(60, "spark.serializer", kryo, kryo, classOf[TrailerSerializer].getName) ++
      setting(55, Codec, "lzf", "snappy", "zstd", UserCodec) ++
      setting(20, Compress, "false") ++
      encryption(dice) ++
      setting(20, ForceSpill, "4", "30", "1000") ++
      setting(15, "spark.shuffle.spill.initialMemoryThreshold", "1024", "65536") ++
      setting(10, "spark.shuffle.spill.batchSize", "3", "100") ++
      setting(10, "spark.serializer.objectStreamReset", "1", "-1") ++
      setting(10, "spark.kryo.referenceTracking", "false") ++
      setting(10, FastMerge, "false") ++
      setting(10, "spark.file.transferTo", "false") ++
      setting(10, "spark.reducer.maxSizeInFlight", "1m") ++
      setting(15, "spark.io.compression.zstd.level", "-1", "3") ++
      memory(dice) ++ changeable(dice, 12) ++ setting(25, Bypass, "0", "2") ++
      setting(15, "spark.shuffle.ucx.columns.enabled", "false")
    // Stock Spark's slow merge of spills applies the codec even where nothing was compressed.
    val sound =
      if (conf.contains(Compress)) conf.filter(each => each._1 != FastMerge && each._2 != UserCodec)
      else conf
    Settings(sound, dice.weighted(80 -> OneThread, 14 -> ThreeThreads, 6 -> ManyThreads))
  }

  def live(dice: Dice, settings: Settings): Conf = {
    // Stock Spark joins spills, and blocks, by the live codec although it wrote them with the first.
    val stockSurvivesAnotherCodec = !settings.tightMemory && settings.recordsPerSpill.isEmpty &&
      !settings.conf.get(Codec).contains(UserCodec)
    if (!dice.percent(15)) Map.empty
    else if (stockSurvivesAnotherCodec && dice.percent(50))
      dice.setting(70, Compress, "true", "false") ++
        dice.setting(40, Codec, "lz4", "lzf", "snappy", "zstd") ++
        dice.setting(15, Encrypt, "true")
    else changeable(dice, 25)
  }

  private def changeable(dice: Dice, chance: Int): Conf = {
    import dice.setting
    setting(chance, Bypass, "0", "3", "1000") ++
      setting(chance, "spark.shuffle.spill.compress", "false") ++
      setting(chance, "spark.shuffle.checksum.enabled", "false") ++
      setting(chance, "spark.shuffle.checksum.algorithm", "CRC32") ++
      setting(chance, "spark.shuffle.detectCorrupt", "false") ++
      setting(chance, "spark.shuffle.detectCorrupt.useExtraMemory", "true") ++
      setting(chance, "spark.shuffle.file.buffer", "1k") ++
      setting(chance, "spark.io.compression.lz4.blockSize", "64b", "1k", "128k")
  }

  /** Under any setting for Commons Crypto, Millrace leaves the cipher to Spark. */
  private def encryption(dice: Dice): Conf = {
    val on = dice.setting(15, Encrypt, "true")
    val sparks = "spark.io.encryption.commons.config.cipher.classes"
    on ++ dice.setting(25 * on.size, sparks, "org.apache.commons.crypto.cipher.JceCipher")
  }

  private def memory(dice: Dice): Conf = {
    val tight = dice.setting(15, MemoryFraction, "0.004", "0.02")
    val offHeap =
      dice.setting(15, "spark.memory.offHeap.size", if (tight.isEmpty) "512m" else "8m")
    tight ++ offHeap ++ offHeap.map(_ => "spark.memory.offHeap.enabled" -> "true")
  }
}
