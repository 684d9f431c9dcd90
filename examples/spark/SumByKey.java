import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** A job that knows nothing of Millrace. ci/package runs it. */
public final class SumByKey {
  private static final int PARTITIONS = 8;

  private SumByKey() {}

  public static void main(String[] arguments) {
    try (JavaSparkContext spark = new JavaSparkContext()) {
      System.out.println(
          new TreeMap<>(
              spark
                  .parallelize(LongStream.range(0, 100_000).boxed().toList(), PARTITIONS)
                  .mapToPair(number -> new Tuple2<>(number % 1000, number))
                  .reduceByKey(Long::sum)
                  .mapToPair(sum -> new Tuple2<>(sum._1() % 2, sum._2()))
                  .reduceByKey(Long::sum)
                  .collectAsMap()));
    }
  }
}
