package io.millrace.differ

import io.millrace.differ.Verdict._

/**
 * Settles a case. Where an order may differ, the records must still agree in its order-free form.
 */
final class Trial(stock: Case => Outcome, millrace: Case => Outcome) {
  def apply(testCase: Case): Verdict = settle(testCase, stock(testCase), millrace(testCase))

  def settle(testCase: Case, expected: Outcome, actual: Outcome): Verdict =
    Judge(testCase, expected, actual) match {
      case differs @ Differs(OtherRecords | OtherOrder | OtherMetrics, _) if testCase.ordered =>
        if (Judge.spilledUnderPressure(testCase, expected, actual))
          withoutOrder(testCase, SpilledUnderPressure)
        else if (!repeats(stock, testCase, expected)) withoutOrder(testCase, StockVaries)
        else if (differs.kind == OtherOrder && !repeats(millrace, testCase, actual))
          differs.copy(kind = UnsteadyOrder)
        else differs
      case verdict => verdict
    }

  private def repeats(side: Case => Outcome, testCase: Case, first: Outcome): Boolean =
    (1 to Trial.Repeats).forall(_ => Judge(testCase, first, side(testCase)) == Same)

  private def withoutOrder(testCase: Case, allowance: Allowance): Verdict =
    apply(testCase.orderFree) match {
      case Differs(kind, detail) => Differs(kind, s"in the case's order-free form\n$detail")
      case _ => Allowed(allowance)
    }
}

private object Trial {
  private val Repeats = 3
}
