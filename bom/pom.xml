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

  <artifactId>graphflux-bom</artifactId>
  <packaging>pom</packaging>
  <description>The versions of GraphFlux's libraries, and of nothing else.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>graphflux-loader</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>graphflux-transport</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>graphflux-files</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>graphflux-kafka</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>graphflux-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <!-- Publishes this POM without its parent, whose Netty, Reactor and Jackson would override the importer's. -->
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.8.0</version>
        <configuration>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <updatePomFile>true</updatePomFile>
          <pomElements>
            <description>keep</description>
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
            <profiles>remove</profiles>
          </pomElements>
        </configuration>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
