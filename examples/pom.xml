<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.graphflux</groupId>
    <artifactId>graphflux-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>graphflux-examples</artifactId>
  <description>Programs to copy, which use only the public API.</description>

  <properties>
    <!-- Examples are there to be copied, so nothing is published. -->
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.graphflux</groupId>
      <artifactId>graphflux-loader</artifactId>
    </dependency>
    <dependency>
      <groupId>io.graphflux</groupId>
      <artifactId>graphflux-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.graphflux</groupId>
      <artifactId>graphflux-files</artifactId>
    </dependency>
    <dependency>
      <groupId>io.graphflux</groupId>
      <artifactId>graphflux-kafka</artifactId>
    </dependency>
    <dependency>
      <groupId>ai.djl.pytorch</groupId>
      <artifactId>pytorch-engine</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>ai.djl.pytorch</groupId>
      <artifactId>pytorch-jni</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>ai.djl.pytorch</groupId>
      <artifactId>pytorch-native-cpu</artifactId>
      <classifier>${pytorch.platform}</classifier>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
