package io.millrace.api;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Marks a type that other programs may use, with its nested types. Any other type may change in any
 * release, even if Java calls it public.
 */
@PublicApi
@Documented
@Target(ElementType.TYPE)
public @interface PublicApi {}
