package io.millrace.carrier.ucx;

import org.jspecify.annotations.Nullable;

/**
 * What this peer says of itself over UCX, beside its descriptor.
 *
 * @param number stands for this incarnation in message headers
 * @param secret what both sides of a handshake must prove, if anything
 */
public record Identity(String application, int number, @Nullable Secret secret) {}
