package org.apache.spark

/**
 * Spark's own suites, with Millrace as the shuffle manager. They extend classes that are private to
 * Spark, hence the package. `ci/spark-suites` runs each in a process of its own.
 */
package object millrace
