package io.millrace.sort;

/** A part of an order. The {@link Sorter} takes it only with rows that tie on all before it. */
public abstract sealed class Step permits Key, Evaluation {}
