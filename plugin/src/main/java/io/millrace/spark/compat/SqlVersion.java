package io.millrace.spark.compat;

import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import scala.collection.JavaConverters;
import scala.collection.immutable.Seq;

/** What differs between versions in Spark SQL. A job that has only Spark's core never loads it. */
public final class SqlVersion {
  private SqlVersion() {}

  /** Spark 4 brought collations. */
  public static boolean ordersByBytes(DataType stringType) {
    return !SparkVersion.isAtLeast4()
        || (Boolean) SparkVersion.call(stringType, "supportsBinaryOrdering");
  }

  public static Seq<Attribute> output(SparkPlan plan) {
    return SqlVersion.<Attribute>seqOf(plan, "output").toList();
  }

  public static List<SortOrder> sortOrder(SortExec sort) {
    return JavaConverters.seqAsJavaList(seqOf(sort, "sortOrder"));
  }

  public static Seq<RDD<InternalRow>> inputRdds(CodegenSupport plan) {
    return SqlVersion.<RDD<InternalRow>>seqOf(plan, "inputRDDs").toList();
  }

  /** The code with which the plan's parent takes the row in that variable. */
  public static String consume(CodegenSupport plan, CodegenContext context, String row) {
    return (String) SparkVersion.call(plan, "consume", context, null, row);
  }

  public static <T> Seq<T> immutableSeq(List<T> list) {
    return SparkVersion.seq(list).toList();
  }

  /** The type of the result differs between Scala's versions. */
  @SuppressWarnings("unchecked") // The callers know the elements.
  private static <T> scala.collection.Seq<T> seqOf(Object target, String method) {
    return (scala.collection.Seq<T>) SparkVersion.call(target, method);
  }
}
