package io.millrace.api;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Marks a method of a {@link PublicApi} type that is public only for Millrace's other packages. */
@PublicApi
@Documented
@Target(ElementType.METHOD)
public @interface Internal {}
