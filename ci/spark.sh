# shellcheck shell=bash
# What the scripts here share about Spark. Source it after ci/lib.sh.

IT=$PWD/integration_tests
TESTS=$IT/target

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

# conda-forge has these as whole distributions. Any other version is Maven's jars.
has_distribution() { [[ $1 =~ ^(3\.5\.5|4\.0\.1|4\.1\.2)$ ]]; }

distribution() {
  local prefix
  prefix=$(conda_prefix pyspark "$1" --no-deps) && echo "$prefix/pyspark"
}

# maven_jars DIRECTORY PROFILE [OPTION...]: fills the directory once, from versions.xml.
maven_jars() {
  [[ ! -d $1 ]] || return 0
  step "Downloading ${1##*/}"
  maven --quiet --file "$IT/versions.xml" dependency:copy-dependencies \
    -DoutputDirectory="$1.part" --activate-profiles "${@:2}"
  mv "$1.part" "$1"
}

# The Delta Lake that goes with a version of Spark.
# shellcheck disable=SC2034 # The scripts that source this use it.
declare -A DELTAS=([3.5.5]=delta-spark_2.12:3.3.2 [4.1.2]=delta-spark_4.1_2.13:4.1.0)

# use_delta ARTIFACT:VERSION: sets MILLRACE_DELTA to a directory of Delta Lake's jars.
use_delta() {
  export MILLRACE_DELTA=$CACHE/delta-${1#*:}
  maven_jars "$MILLRACE_DELTA" delta -Ddelta.artifact="${1%:*}" -Ddelta="${1#*:}" -DincludeGroupIds=io.delta
}

# use_yarn: sets MILLRACE_YARN to the class path of YARN's servers. As in a fleet, one cluster and
# its shuffle service serve every version of Spark.
use_yarn() {
  local spark=3.5.5 home hadoop
  home=$(distribution "$spark")
  hadoop=$(basename "$home"/jars/hadoop-client-api-*.jar .jar)
  maven_jars "$CACHE/yarn-$spark" yarn -Dspark="$spark" -Dscala=2.12 -Dhadoop="${hadoop##*-}" \
    -DexcludeArtifactIds=hadoop-client-api,hadoop-client-runtime,slf4j-api,snappy-java,commons-logging
  # Spark's jars last: its web proxy does not fit these servers.
  export MILLRACE_YARN="$CACHE/yarn-$spark/*:$home/jars/*"
}

# use_unsupported: sets the homes of two Javas and a Spark that Millrace does not run on.
use_unsupported() {
  MILLRACE_JAVA_8=$(conda_prefix openjdk 8)
  MILLRACE_JAVA_11=$(conda_prefix openjdk 11)/lib/jvm
  MILLRACE_OLD_SPARK=$(distribution 3.4.1)
  export MILLRACE_JAVA_8 MILLRACE_JAVA_11 MILLRACE_OLD_SPARK
}

# use_java VERSION: conda-forge's, or with "system" the one that built the jar.
use_java() {
  [[ $1 != system ]] || return 0
  JAVA_HOME=$(conda_prefix openjdk "$1")/lib/jvm
  export JAVA_HOME PATH=$JAVA_HOME/bin:$PATH
}

# use_version SPARK: after a build, sets SPARK_HOME and the TESTS that fit it. The plugin's jar is
# never built again.
use_version() {
  local build=$IT/target/spark-$1 scala=2.13 whole=4.1.2 from
  [[ $1 != 3.* ]] || scala=2.12 whole=3.5.5
  ! has_distribution "$1" || whole=$1
  from=$(distribution "$whole")
  # Links, since workers write into their home. Maven's jars borrow a distribution's scripts.
  export SPARK_HOME=$build/home
  mkdir -p "$SPARK_HOME"
  ln -sfn "$from"/{bin,jars,python} "$SPARK_HOME"
  if [[ $whole != "$1" ]]; then
    maven_jars "$CACHE/spark-$1" spark -Dspark="$1" -Dscala="$scala"
    ln -sfn "$CACHE/spark-$1" "$SPARK_HOME/jars"
  fi
  use_spark
  TESTS=$IT/target
  [[ $scala == 2.12 ]] || compile_tests "$build"
}

# compile_tests DIRECTORY: with the compiler in SPARK_HOME, if a source or the jar has changed.
compile_tests() {
  TESTS=$1
  maven_jars "$CACHE/scalatest-2.13" scalatest
  printf '%s\n' "$CACHE"/scalatest-2.13/*.jar | cat - <(tr : '\n' <"$IT/target/classpath") |
    grep -v '_2\.12' | paste -sd: | tr -d '\n' >"$TESTS/classpath"
  [[ ! -f $TESTS/compiled || $(find "$IT/src/test" "$MILLRACE_JAR" -newer "$TESTS/compiled") ]] || return 0
  step "Compiling the tests against ${TESTS##*/}"
  rm -rf "$TESTS"/{compiled,test-classes}
  cp -r "$IT/src/test/resources" "$TESTS/test-classes"
  find "$IT/src/test/scala" -name '*.scala' -not -path '*/bench/*' -exec \
    java -Xss8m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$SPARK_HOME/jars/*:$(<"$TESTS/classpath")" \
    scala.tools.nsc.Main -usejavacp -nowarn -d "$TESTS/test-classes" {} +
  touch "$TESTS/compiled"
}

# scalatest UCX [OPTION OF SCALATEST...]: UCX is "system", or a version from conda-forge.
scalatest() (
  local home=
  [[ $1 == system ]] || home=$(conda_prefix ucx "$1")
  cd "$IT" || exit
  SPARK_LOCAL_IP=127.0.0.1 java @spark-jvm.options @test-jvm.options -Dmillrace.ucx.home="$home" \
    -cp "$IT/target/classes:$TESTS/test-classes:$SPARK_HOME/jars/*:$(<"$TESTS/classpath")" \
    org.scalatest.tools.Runner -oDWI "${@:2}"
)
