<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.alluvium</groupId>
    <artifactId>alluvium-flink-versions</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>alluvium-on-flink2.0</artifactId>
  <name>Alluvium: on Flink 2.0</name>
  <description>The bundle on Flink 2.0</description>

  <properties>
    <flink.version>2.0.0</flink.version>
    <!-- Error Prone reads the shared tests in the newest module. -->
    <test.linter>-proc:none</test.linter>
  </properties>
</project>
