package io.millrace.spark.sort;

import io.millrace.spark.compat.SqlVersion;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.CodegenSupport;

/**
 * A {@link SortedRunsExec}'s part of a stage's generated code. Its parent is a sort, which takes
 * all rows before it gives any, so this code never has to stop half way.
 */
final class SortedRunsCode {
  private final CodegenContext context;
  private final String accept;

  SortedRunsCode(CodegenContext context, SortedRunsExec plan, SortedRunsTask task) {
    this.context = context;
    String source = context.addReferenceObj("task", task, "java.util.function.Supplier");
    String in = field("java.util.function.Consumer", "in", source + ".get()");
    String out = field("java.util.function.Supplier", "out", in);
    String row = context.freshName("row");
    String prefix = context.freshNamePrefix();
    String consume = SqlVersion.consume(plan, context, row);
    context.freshNamePrefix_$eq(prefix);
    accept =
        function(
            "accept",
            "Object next",
            """
            %1$s.accept(next);
            UnsafeRow %3$s;
            while ((%3$s = (UnsafeRow) %2$s.get()) != null) {
              %4$s
            }"""
                .formatted(in, out, row, consume));
  }

  /** The child's code has a function of its own, since it may end with a {@code return}. */
  String produce(CodegenSupport child, SortedRunsExec plan) {
    return function("produce", "", child.produce(context, plan)) + "();\n" + accept + "(null);";
  }

  String consume(ExprCode row) {
    return row.code() + "\n" + accept + "(" + row.value() + ");";
  }

  private String field(String type, String name, String value) {
    return context.addMutableState(
        type,
        name,
        field -> "%s = (%s) %s;".formatted(field, type, value),
        /* forceInline= */ true,
        /* useFreshName= */ true);
  }

  /** In the outer class: from a nested one, Spark's code cannot reach the partition's index. */
  private String function(String name, String parameters, String body) {
    String fresh = context.freshName(name);
    String code =
        "private void %s(%s) throws java.io.IOException {\n%s\n}"
            .formatted(fresh, parameters, body);
    return context.addNewFunction(fresh, code, /* inlineToOuterClass= */ true);
  }
}
