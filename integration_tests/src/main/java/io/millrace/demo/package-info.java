/** The job that {@code ci/demo} submits. It knows nothing of Millrace. */
package io.millrace.demo;
