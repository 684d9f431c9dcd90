/** The one table of settings, validated once. Immutable, so any thread may use it. */
@NullMarked
package io.millrace.config;

import org.jspecify.annotations.NullMarked;
