# shellcheck shell=bash
# What the scripts here share about Spark. Source it after ci/lib.sh.

IT=$PWD/integration_tests

# Builds the plugin, the benchmarks and a Spark home. Arguments go to Maven.
# shellcheck disable=SC2120 # Most callers have none.
build_with_spark() {
  step "Building (the first build downloads Spark)"
  maven --quiet --projects integration_tests --also-make package -DskipTests "$@"
}

# After a build: sets SPARK_HOME, unless the user did, and MILLRACE_JAR.
use_spark() {
  export SPARK_HOME=${SPARK_HOME:-$IT/target/spark-home}
  local core
  core=$(compgen -G "$SPARK_HOME/jars/spark-core_*.jar") ||
    die "SPARK_HOME=$SPARK_HOME has no jars/spark-core_*.jar. Unset it to use Spark from Maven."
  core=${core##*/spark-core_}
  export SPARK_SCALA_VERSION=${core%%-*}
  export SPARK_LOCAL_IP=${SPARK_LOCAL_IP:-127.0.0.1}
  MILLRACE_JAR=$(tr : '\n' <"$IT/target/classpath" | grep '/plugin/target/millrace-')
  export MILLRACE_JAR
}

# spark_java [JVM OPTION...] CLASS [ARGUMENT...]: with Spark, Millrace and integration_tests.
spark_java() {
  java "@$IT/spark-jvm.options" \
    -cp "$IT/target/classes:$IT/target/test-classes:$SPARK_HOME/jars/*:$(<"$IT/target/classpath")" "$@"
}

# Maven has Spark's jars but not its scripts, and bin/spark-submit only starts this class.
spark_submit() {
  if [[ -x $SPARK_HOME/bin/spark-submit ]]; then
    "$SPARK_HOME/bin/spark-submit" "$@"
    return
  fi
  local word command=()
  while IFS= read -r -d '' word; do command+=("$word"); done < <(
    java -cp "$SPARK_HOME/jars/*" org.apache.spark.launcher.Main \
      org.apache.spark.deploy.SparkSubmit "$@"
  )
  ((${#command[@]} > 1)) || die "Spark's launcher gave no command."
  # An empty word and a line break mark where the launcher's command starts.
  "${command[1]#$'\n'}" "${command[@]:2}"
}
