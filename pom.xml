<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.millrace</groupId>
  <artifactId>millrace-parent</artifactId>
  <version>${revision}</version>
  <packaging>pom</packaging>

  <name>Millrace parent</name>
  <description>A shuffle plugin for Apache Spark, over UCX active messages.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>
  <developers>
    <developer>
      <name>The Millrace contributors</name>
    </developer>
  </developers>

  <modules>
    <module>flatbuffers</module>
    <module>plugin</module>
    <module>tests</module>
    <module>integration_tests</module>
  </modules>

  <properties>
    <!-- Millrace's version. It stands nowhere else but in CHANGELOG.md. -->
    <revision>0.2.0</revision>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- The time of every entry in a jar, so that two builds give the same bytes. -->
    <project.build.outputTimestamp>2027-01-01T00:00:00Z</project.build.outputTimestamp>
    <!-- Only the plugin module is published, in its profile "release". -->
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- Not "release": it hides sun.nio.ch, which Spark's own signatures mention. -->
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <spark.version>3.5.5</spark.version>
    <scala.binary.version>2.12</scala.binary.version>
    <flatbuffers.version>25.2.10</flatbuffers.version>
    <jackson.version>2.15.2</jackson.version>
    <slf4j.version>2.0.7</slf4j.version>
    <!-- The plugin module turns the null checker on: it is for the product's source alone. -->
    <nullaway>OFF</nullaway>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.openucx</groupId>
        <artifactId>jucx</artifactId>
        <version>1.18.1</version>
      </dependency>
      <dependency>
        <groupId>net.java.dev.jna</groupId>
        <artifactId>jna</artifactId>
        <version>5.19.1</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <java>
            <googleJavaFormat>
              <version>1.28.0</version>
            </googleJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Error Prone on all Java, NullAway on the product; a warning fails the build. -->
    <profile>
      <id>lint</id>
      <properties>
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs>
                <arg>-Xlint:all,-processing,-path,-classfile,-serial,-try,-options</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Xplugin:ErrorProne -XepExcludedPaths:.*/(flatbuffers/generated|jmh_generated)/.* -Xep:NullAway:${nullaway} -XepOpt:NullAway:AnnotatedPackages=io.millrace -XepOpt:NullAway:UnannotatedSubPackages=io.millrace.wire.schema</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- For ci/api-diff, which puts the two jars into the directory "api.jars". -->
    <profile>
      <id>api-diff</id>
      <build>
        <directory>${api.jars}</directory>
        <plugins>
          <plugin>
            <groupId>com.github.siom79.japicmp</groupId>
            <artifactId>japicmp-maven-plugin</artifactId>
            <version>0.27.0</version>
            <configuration>
              <oldVersion>
                <file>
                  <path>${api.jars}/old.jar</path>
                </file>
              </oldVersion>
              <newVersion>
                <file>
                  <path>${api.jars}/new.jar</path>
                </file>
              </newVersion>
              <parameter>
                <includes>
                  <include>@io.millrace.api.PublicApi</include>
                </includes>
                <excludes>
                  <exclude>@io.millrace.api.Internal</exclude>
                </excludes>
                <!-- They are Spark's, which only internals extend. -->
                <ignoreMissingClasses>true</ignoreMissingClasses>
                <onlyModified>true</onlyModified>
                <skipPomModules>false</skipPomModules>
                <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
                <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
              </parameter>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
