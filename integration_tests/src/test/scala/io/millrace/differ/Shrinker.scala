package io.millrace.differ

import scala.annotation.tailrec

/** Makes a case smaller, one change at a time, for as long as it keeps its difference. */
object Shrinker {
  private val MostChanges = 200

  @tailrec
  def shrink(testCase: Case, differs: Case => Boolean, changesLeft: Int = MostChanges): Case =
    smaller(testCase).iterator.filter(_ != testCase && changesLeft > 0).find(differs) match {
      case Some(next) => shrink(next, differs, changesLeft - 1)
      case None => testCase
    }

  /** Settings come last, since each change of them starts an application. */
  private def smaller(testCase: Case): Seq[Case] = {
    val settings = testCase.settings
    val programs: Seq[Program] = testCase.program match {
      case program: RddProgram => smaller(program)
      case program: SqlProgram => smaller(program)
      case program: BulkProgram => smaller(program)
    }
    val oneThread = Some(settings.copy(master = Settings.OneThread))
      .filter(_ => settings.master != Settings.Executors)
    val plainer = fewer(settings.conf).map(conf => settings.copy(conf = conf)) ++ oneThread
    programs.distinct.map(program => testCase.copy(program = program)) ++
      fewer(testCase.live).map(live => testCase.copy(live = live)) ++
      plainer.map(settings => testCase.copy(settings = settings))
  }

  private def smaller(program: RddProgram): Seq[RddProgram] = {
    import RddProgram._
    val input = program.input
    val steps = withoutOne(program.steps) ++ changingOne[Step](program.steps) {
      case shuffle: Shuffle =>
        Seq(shuffle.copy(placement = Hashed), shuffle.copy(operation = PartitionBy)) ++
          less(shuffle.partitions).map(n => shuffle.copy(partitions = n))
    }
    val inputs = less(input.rowsPerMap).map(n => input.copy(rowsPerMap = n)) ++
      less(input.maps).map(n => input.copy(maps = n)) ++
      less(input.distinctKeys).map(n => input.copy(distinctKeys = n)) ++
      Seq(input.copy(keys = Ints), input.copy(values = Numbers))
    steps.map(steps => program.copy(steps = steps)) ++ Seq(program.copy(ending = Collect)) ++
      inputs.map(input => program.copy(input = input))
  }

  private def smaller(program: SqlProgram): Seq[SqlProgram] = {
    import SqlProgram._
    val table = program.table
    def plainer(kind: Type): Seq[Type] = kind match {
      case ArrayOf(element) => Seq(element)
      case MapOf(value) => Seq(value)
      case StructOf(a, b) => Seq(a, b)
      case _ => Seq(Atom("int"))
    }
    val steps = withoutOne(program.steps) ++ changingOne[Step](program.steps) {
      case RoundRobin(partitions) => less(partitions).map(RoundRobin)
      case ByKey(partitions) => less(partitions).map(ByKey)
      case ByRange(partitions) => less(partitions).map(ByRange)
      case SortBy(keys, global) => withoutOne(keys).filter(_.nonEmpty).map(SortBy(_, global))
      case Rank(keys) => withoutOne(keys).map(Rank)
    }
    val values = withoutOne(table.values) ++ changingOne(table.values) { case v => plainer(v) }
    val tables = less(table.rowsPerMap).map(n => table.copy(rowsPerMap = n)) ++
      less(table.maps).map(n => table.copy(maps = n)) ++
      values.map(values => table.copy(values = values)) ++
      plainer(table.key).map(key => table.copy(key = key))
    steps.map(steps => program.copy(steps = steps)) ++ Seq(program.copy(ending = Collect)) ++
      tables.map(table => program.copy(table = table)) ++
      fewer(program.conf).map(conf => program.copy(conf = conf))
  }

  private def smaller(program: BulkProgram): Seq[BulkProgram] = {
    import BulkProgram._
    val table = program.table
    val columns = withoutOne(table.columns) ++ changingOne(table.columns) { case column =>
      column.copy(where = Everywhere) +: less(column.count).map(n => column.copy(count = n))
    }
    val tables = less(table.maps).map(n => table.copy(maps = n)) ++
      columns.map(columns => table.copy(columns = columns)) ++
      Seq(
        table.copy(hotPercent = 0),
        table.copy(run = 1),
        table.copy(rowsPerMap = table.rowsPerMap / 2)
      )
    program.copy(query = Repartition) +: tables.map(table => program.copy(table = table))
  }

  private def less(count: Int): Seq[Int] =
    Seq(1, count / 2, count - (count / 8).max(1)).filter(n => n > 0 && n < count).distinct

  private def fewer(conf: Conf): Seq[Conf] =
    Map.empty[String, String] +: conf.keys.toList.sorted.map(conf - _)

  private def withoutOne[T](items: List[T]): Seq[List[T]] =
    items.indices.map(items.patch(_, Nil, 1))

  private def changingOne[T](items: List[T])(changes: PartialFunction[T, Seq[T]]): Seq[List[T]] =
    items.indices.flatMap(i => changes.lift(items(i)).getOrElse(Nil).map(items.updated(i, _)))
}
