<?xml version="1.0" encoding="UTF-8"?>
<!-- No module of the build: ../install copies the jars of each profile into a folder. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.alluvium</groupId>
  <artifactId>alluvium-hive-programs</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <profiles>
    <profile>
      <id>hive-metastore</id>
      <dependencies>
        <!-- The last version that still answers the Hive client inside Spark. -->
        <dependency>
          <groupId>org.apache.hive</groupId>
          <artifactId>hive-standalone-metastore-server</artifactId>
          <version>4.0.0</version>
          <exclusions>
            <exclusion>
              <groupId>io.grpc</groupId>
              <artifactId>*</artifactId>
            </exclusion>
            <exclusion>
              <groupId>org.apache.hadoop</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-client-api</artifactId>
          <version>3.4.2</version>
        </dependency>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-client-runtime</artifactId>
          <version>3.4.2</version>
        </dependency>
        <!-- The server counts on Hadoop for these, and Hadoop's client jars hide them. -->
        <dependency>
          <groupId>commons-cli</groupId>
          <artifactId>commons-cli</artifactId>
          <version>1.5.0</version>
        </dependency>
        <dependency>
          <groupId>commons-codec</groupId>
          <artifactId>commons-codec</artifactId>
          <version>1.17.1</version>
        </dependency>
        <dependency>
          <groupId>commons-collections</groupId>
          <artifactId>commons-collections</artifactId>
          <version>3.2.2</version>
        </dependency>
        <dependency>
          <groupId>commons-io</groupId>
          <artifactId>commons-io</artifactId>
          <version>2.11.0</version>
        </dependency>
        <dependency>
          <groupId>commons-lang</groupId>
          <artifactId>commons-lang</artifactId>
          <version>2.6</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>spark-hive</id>
      <dependencies>
        <!-- What the Spark of ../../spark-oracle lacks to use a metastore. -->
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-hive_2.13</artifactId>
          <version>4.1.1</version>
          <exclusions>
            <exclusion>
              <groupId>org.apache.spark</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
