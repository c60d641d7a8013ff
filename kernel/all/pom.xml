<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.alluvium</groupId>
    <artifactId>alluvium-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>alluvium-kernel-all</artifactId>
  <name>Alluvium: whole kernel</name>
  <description>The kernel with every store and catalog</description>

  <dependencies>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-catalog</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-parquet</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-aws</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-hadoop</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-object-store</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-azure</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-gcp</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-catalog-glue</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-catalog-hive</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.alluvium</groupId>
      <artifactId>alluvium-kernel-catalog-unity</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
