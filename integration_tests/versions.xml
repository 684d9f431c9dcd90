<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.millrace</groupId>
  <artifactId>millrace-versions</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <description>The jars that ci/spark.sh needs to run the tests on another Spark. It builds nothing.</description>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>spark</id>
      <!-- The versions that this Spark ships, where Maven would choose others. -->
      <dependencyManagement>
        <dependencies>
          <dependency>
            <groupId>org.apache.spark</groupId>
            <artifactId>spark-parent_${scala}</artifactId>
            <version>${spark}</version>
            <type>pom</type>
            <scope>import</scope>
          </dependency>
        </dependencies>
      </dependencyManagement>
      <dependencies>
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-sql_${scala}</artifactId>
          <version>${spark}</version>
        </dependency>
        <dependency>
          <groupId>org.scala-lang</groupId>
          <artifactId>scala-compiler</artifactId>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>scalatest</id>
      <dependencies>
        <dependency>
          <groupId>org.scalatest</groupId>
          <artifactId>scalatest_2.13</artifactId>
          <version>3.2.19</version>
          <exclusions>
            <exclusion>
              <groupId>org.scala-lang</groupId>
              <artifactId>*</artifactId>
            </exclusion>
            <exclusion>
              <groupId>org.scala-lang.modules</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>delta</id>
      <dependencies>
        <dependency>
          <groupId>io.delta</groupId>
          <artifactId>${delta.artifact}</artifactId>
          <version>${delta}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
