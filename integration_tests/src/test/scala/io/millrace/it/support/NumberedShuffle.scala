package io.millrace.it.support

import java.nio.file.{Path, Paths}

import org.apache.spark.ShuffleDependency
import org.apache.spark.deploy.SparkInternals
import org.apache.spark.rdd.RDD

/** A shuffle of rows whose bytes follow from their numbers. */
abstract class NumberedShuffle(cluster: Cluster, rowCount: Int) {
  def rows: RDD[_]

  /** The sorted numbers of the rows; -1 for one with wrong bytes. */
  def readOn(reader: String): Seq[Int]

  def dependency: ShuffleDependency[_, _, _] =
    rows.dependencies.head.asInstanceOf[ShuffleDependency[_, _, _]]

  def id: Int = dependency.shuffleId

  /** What a read gives if no row is lost, repeated or changed. */
  def expected: Seq[Int] = 0 until rowCount

  /** Runs the map tasks, and reads nothing. */
  def write(): this.type = {
    SparkInternals.runMapStage(cluster.sc, dependency)
    this
  }

  def mapId(mapIndex: Int): Long = SparkInternals.mapOutputs(id)(mapIndex)._2

  def dataFile(mapIndex: Int): Path =
    Paths.get(atMap(mapIndex)(SparkInternals.dataFile(_, _).toString))

  /** Runs the code where a map's output is, with the ids of the shuffle and the map. */
  def atMap[T](mapIndex: Int)(code: (Int, Long) => T): T = {
    val (shuffleId, (executor, mapId)) = (id, SparkInternals.mapOutputs(id)(mapIndex))
    if (cluster.sc.isLocal) code(shuffleId, mapId)
    else cluster.on[Any](executor)(code(shuffleId, mapId)).asInstanceOf[T]
  }
}
