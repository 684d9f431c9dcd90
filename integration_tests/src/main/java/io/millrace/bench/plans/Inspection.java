package io.millrace.bench.plans;

/** One run of a query. */
public record Inspection(Answer answer, Outline outline, long writtenBytes) {}
