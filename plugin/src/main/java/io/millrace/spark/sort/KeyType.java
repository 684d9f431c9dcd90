package io.millrace.spark.sort;

import io.millrace.spark.compat.SqlVersion;
import io.millrace.spark.sort.NumberKey.Form;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.types.PhysicalDataType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** How the values of one of Spark's types are packed. */
sealed interface KeyType {
  record Numbers(List<Form> forms) implements KeyType {}

  record Bytes() implements KeyType {}

  record Struct(List<KeyType> fields) implements KeyType {}

  /** An array, a string with a collation, or a type that is newer than this code. */
  record Unpacked() implements KeyType {}

  /** Whether rows that pack equal are equal, so that the next key may be packed too. */
  default boolean isWhole() {
    return this instanceof Struct struct
        ? struct.fields().stream().allMatch(KeyType::isWhole)
        : !(this instanceof Unpacked);
  }

  /** Whether anything of it is packed, beyond its being null. */
  default boolean isPacked() {
    return (this instanceof Struct struct && !struct.fields().isEmpty())
        ? struct.fields().get(0).isPacked()
        : isWhole();
  }

  static KeyType of(DataType type) {
    if (type instanceof UserDefinedType<?> defined) {
      return of(defined.sqlType());
    } else if (type instanceof StructType struct) {
      return new Struct(Arrays.stream(struct.fields()).map(each -> of(each.dataType())).toList());
    } else if (type instanceof DecimalType decimal) {
      return decimal.precision() <= Decimal.MAX_LONG_DIGITS()
          ? numbers(Form.LONG)
          : numbers(Form.DECIMAL_HIGH, Form.DECIMAL_LOW);
    }
    // By name, since not every version of Spark has them all.
    return switch (PhysicalDataType.apply(type).getClass().getSimpleName().replace("$", "")) {
      case "PhysicalNullType" -> numbers();
      case "PhysicalBooleanType" -> numbers(Form.BOOLEAN);
      case "PhysicalByteType" -> numbers(Form.BYTE);
      case "PhysicalShortType" -> numbers(Form.SHORT);
      case "PhysicalIntegerType" -> numbers(Form.INT);
      case "PhysicalLongType" -> numbers(Form.LONG);
      case "PhysicalFloatType" -> numbers(Form.FLOAT);
      case "PhysicalDoubleType" -> numbers(Form.DOUBLE);
      case "PhysicalTimestampLTZNanosType", "PhysicalTimestampNTZNanosType" ->
          numbers(Form.MICROS, Form.NANOS);
      case "PhysicalBinaryType" -> new Bytes();
      case "PhysicalStringType" -> SqlVersion.ordersByBytes(type) ? new Bytes() : new Unpacked();
      default -> new Unpacked();
    };
  }

  private static KeyType numbers(Form... forms) {
    return new Numbers(List.of(forms));
  }
}
