package io.millrace.bench.plans;

/** What is worth saying about a query. */
enum Finding {
  ROUNDING(false, "answers equal but for the rounding of doubles"),
  TIES(false, "answers equal only with the ties under LIMIT broken"),
  PLAN_OF_A_RERUN(false, "stock Spark's plan varies, and Millrace's matches a rerun"),
  UNSTEADY_ANSWER(true, "answers differ, and so do stock Spark's own"),
  UNSTEADY_PLAN(true, "plans differ, and so do stock Spark's own"),
  OTHER_ANSWER(true, "answers differ"),
  OTHER_PLAN(true, "plans differ");

  final boolean fails;
  private final String text;

  Finding(boolean fails, String text) {
    this.fails = fails;
    this.text = text;
  }

  @Override
  public String toString() {
    return (fails ? "FAILED: " : "note: ") + text;
  }
}
