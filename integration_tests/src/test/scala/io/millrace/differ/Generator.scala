package io.millrace.differ

/** Makes the case of a seed. The seeds of a batch share their settings, and so an application. */
final class Generator(
    spark4: Boolean,
    executors: Boolean,
    onlyBulk: Boolean = false,
    onlySorts: Boolean = false
) {
  def batchOf(seed: Long): Long = Math.floorDiv(seed, Generator.BatchSize)

  def apply(seed: Long): Case = {
    // The complement, so that a batch's dice are no seed's.
    val chosen = SettingsGenerator.atStart(new Dice(~batchOf(seed)))
    // Each spill is a file, and a bulk program or a sort has thousands of rows.
    val often = chosen.recordsPerSpill.exists(_ < 1000)
    val settings =
      if ((onlyBulk || onlySorts) && often)
        Settings(chosen.conf - Settings.ForceSpill, chosen.master)
      else chosen
    val dice = new Dice(seed)
    val program =
      if (onlySorts || (!onlyBulk && dice.percent(6) && !often))
        new SqlGenerator(dice, settings, spark4).sort()
      else if (onlyBulk || (dice.percent(6) && !often)) new BulkGenerator(dice).program()
      else if (dice.percent(16)) new SqlGenerator(dice, settings, spark4).program()
      else new RddGenerator(dice, settings).program()
    // Executors have their own SparkConf, and read blocks in the order of their arrival.
    if (executors)
      Case(Settings(settings.conf ++ carrier(seed), Settings.Executors), program).orderFree
    else Case(settings, program, SettingsGenerator.live(dice, settings))
  }

  /** Batches take turns: UCX, and the Netty carrier. */
  private def carrier(seed: Long): Conf = {
    val name = Seq("ucx", "netty")(Math.floorMod(batchOf(seed), 2))
    Map(
      Settings.Carrier -> name,
      "spark.shuffle.ucx.fallback.enabled" -> s"${name != "ucx"}",
      // The smallest, so that more blocks span several.
      "spark.shuffle.ucx.windowSize" -> "128k"
    )
  }
}

object Generator {
  val BatchSize = 40L

  /** The weight of thousands of partitions. Stock Spark is very slow to merge their spills. */
  def widest(settings: Settings): Int =
    if (settings.recordsPerSpill.isEmpty && !settings.tightMemory) 5 else 0

  /** Mostly a few. Many are enough to outgrow small tables, and to spill under tight memory. */
  def rowsPerMap(dice: Dice, settings: Settings, many: Int): Int = {
    val rows = dice.weighted(
      2 -> 0,
      10 -> 1,
      61 -> dice.between(2, 12),
      20 -> dice.between(13, 100),
      6 -> dice.between(101, 1500),
      1 -> dice.between(many / 4, many)
    )
    // Each spill is a file.
    settings.recordsPerSpill.fold(rows)(records => rows.min(records * 8))
  }
}
