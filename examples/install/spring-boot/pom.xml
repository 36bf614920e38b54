<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>

  <groupId>example</groupId>
  <artifactId>digest-service</artifactId>
  <version>1</version>
  <description>GraphFlux in WebFlux, on Boot's versions of Netty, Reactor, Jackson and Micrometer.</description>

  <properties>
    <graphflux.version>0.1.0-SNAPSHOT</graphflux.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>graphflux-bom</artifactId>
        <version>${graphflux.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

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
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webflux</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
