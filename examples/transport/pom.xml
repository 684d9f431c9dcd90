<?xml version="1.0" encoding="UTF-8"?>
<!-- A project of its own, with no Spark. ci/package builds and runs it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>transport-example</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <!-- The newest in the repository. -->
    <millrace.version>[0,)</millrace.version>
  </properties>

  <!-- Where the release went, as -Dmillrace.repository=URL. See docs/releasing.md. -->
  <repositories>
    <repository>
      <id>millrace</id>
      <url>${millrace.repository}</url>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>millrace</artifactId>
      <version>${millrace.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.7</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
