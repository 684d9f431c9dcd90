<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>millrace-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>millrace-schema</artifactId>
  <name>Millrace wire schema</name>

  <properties>
    <!-- The source is generated, and must stay as flatc writes it. -->
    <spotless.skip>true</spotless.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.google.flatbuffers</groupId>
      <artifactId>flatbuffers-java</artifactId>
      <version>${flatbuffers.version}</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>generated</sourceDirectory>
  </build>
</project>
