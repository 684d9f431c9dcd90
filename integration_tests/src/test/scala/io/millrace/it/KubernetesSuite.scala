package io.millrace.it

import java.net.{InetAddress, InetSocketAddress}
import java.nio.file.{Files, Path, Paths}
import java.util.Properties
import java.util.concurrent.ConcurrentLinkedQueue

import scala.collection.JavaConverters._

import com.fasterxml.jackson.core.JsonFactory
import com.fasterxml.jackson.databind.{JsonNode, ObjectMapper}
import com.sun.net.httpserver.HttpServer
import io.millrace.config.Settings
import io.millrace.it.support._
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** The examples, as far as Spark's pod builder and the API's models go. No pod runs. */
@DoNotDiscover
class KubernetesSuite extends AnyFunSuite {
  private val examples = Paths.get("../examples/kubernetes").toAbsolutePath

  /** Only a distribution has these classes, so they go by name. */
  private lazy val yaml = new ObjectMapper(
    Class
      .forName("com.fasterxml.jackson.dataformat.yaml.YAMLFactory")
      .getConstructor()
      .newInstance()
      .asInstanceOf[JsonFactory]
  )

  private def strangers(file: String, model: String): Seq[Any] = {
    val text = Files.readString(examples.resolve(file))
    strangersIn(yaml.readValue(text, Class.forName(s"io.fabric8.kubernetes.api.model.$model")))
  }

  /** A model keeps the fields that its schema lacks apart. */
  private def strangersIn(value: Any): Seq[Any] = value match {
    case list: java.util.List[_] => list.asScala.toList.flatMap(strangersIn)
    case model: AnyRef if model.getClass.getName.startsWith("io.fabric8") =>
      val getters = model.getClass.getDeclaredMethods.toList
        .filter(method => method.getName.startsWith("get") && method.getParameterCount == 0)
      getters.flatMap { getter =>
        (getter.getName, getter.invoke(model)) match {
          case ("getAdditionalProperties", more: java.util.Map[_, _]) => more.keySet.asScala.toList
          case (_, part) => strangersIn(part)
        }
      }
    case _ => Nil
  }

  /** What spark-submit posts to an API server on loopback, which agrees to everything. */
  private def executorPod(): JsonNode = {
    val pods = new ConcurrentLinkedQueue[Array[Byte]]
    val api = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress, 0), 0)
    api.createContext(
      "/",
      call => {
        val body = call.getRequestBody.readAllBytes
        if (body.nonEmpty && call.getRequestURI.getPath.endsWith("/pods")) pods.add(body)
        val none = """{"apiVersion":"v1","kind":"PodList","metadata":{},"items":[]}""".getBytes
        val answer = if (body.isEmpty) none else body
        call.sendResponseHeaders(200, answer.length.toLong)
        call.getResponseBody.write(answer)
        call.close()
      }
    )
    api.start()
    val directory = Cluster.newDirectory()
    Files.copy(examples.resolve("executor-pod.yaml"), directory.resolve("executor-pod.yaml"))
    val submit = new Program(command(api.getAddress.getPort, directory), directory)
    try Patience.until(s"Spark asks for a pod: see $directory")(!pods.isEmpty)
    finally {
      submit.close()
      api.stop(0)
    }
    new ObjectMapper().readTree(pods.peek)
  }

  private def command(port: Int, directory: Path): Seq[String] =
    Seq("env", "KUBECONFIG=/dev/null", "no_proxy=127.0.0.1", Launch.script("spark-submit")) ++
      Seq("--master", s"k8s://http://127.0.0.1:$port", "--driver-class-path", Launch.Jar) ++
      Seq("--properties-file", examples.resolve("millrace.conf").toString) ++
      Seq("--conf", "spark.kubernetes.executor.enableApiWatcher=false") ++
      SampleJob.arguments(directory)

  test("the pod template and the network policy have only fields that the API knows") {
    assert(strangers("executor-pod.yaml", "Pod").isEmpty)
    assert(strangers("network-policy.yaml", "networking.v1.NetworkPolicy").isEmpty)
    assert(strangers("network-policy.yaml", "Pod").contains("ingress"))
  }

  test("the policy selects the pod that Spark builds, and opens the ports that it will use") {
    val pod = executorPod()
    val policy = yaml.readTree(examples.resolve("network-policy.yaml").toFile).get("spec")
    val conf = new Properties
    conf.load(Files.newBufferedReader(examples.resolve("millrace.conf")))
    val settings = Settings.of(conf.asScala.asJava)
    assert(settings.warnings.isEmpty)

    Seq("/podSelector", "/ingress/0/from/0/podSelector").foreach { selector =>
      val labels = policy.at(s"$selector/matchLabels").fields.asScala.toList
      assert(labels.nonEmpty)
      labels.foreach(label =>
        assert(pod.at("/metadata/labels").get(label.getKey) == label.getValue)
      )
    }
    val ours = policy.at("/ingress/0/ports/0")
    assert(s"${ours.get("port")}-${ours.get("endPort")}" == settings.get(Settings.PORT_RANGE))
    val container = pod.at("/spec/containers/0")
    assert(container.at("/ports/0/containerPort") == policy.at("/ingress/1/ports/0/port"))
    assert(container.at("/resources/limits/memory").asText == "1664Mi")

    val dockerfile = Files.readString(examples.resolve("Dockerfile"))
    assert(dockerfile.contains(s"--tag ${container.get("image").asText} "))
    assert(dockerfile.contains(s" ${settings.get(Settings.HOME)}/lib\n"))
    val copied = "COPY (\\S+) /opt/spark/jars/".r.findFirstMatchIn(dockerfile).get.group(1)
    val jar = Paths.get(Launch.Jar).getFileName
    assert(jar.getFileSystem.getPathMatcher(s"glob:$copied").matches(jar))
  }
}
