package io.millrace.rules;

/**
 * Why an executor does not have a carrier.
 *
 * @param reason the cause, and for a fault the cure
 * @param isFault false if the settings or the kind of host leave it out, and all is well
 */
public record Absence(String reason, boolean isFault) {}
