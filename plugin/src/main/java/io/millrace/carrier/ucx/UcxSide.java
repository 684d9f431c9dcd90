package io.millrace.carrier.ucx;

import io.millrace.carrier.LoopContext;
import io.millrace.memory.Budget;

/** What the links of one side, serving or fetching, have in common. */
record UcxSide(LoopContext context, Identity self, Budget windows) {}
