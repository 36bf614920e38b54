<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.graphflux</groupId>
    <artifactId>graphflux-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>graphflux-spark</artifactId>
  <description>Builds sharded stores from Spark DataFrames, and serves them from the executors.</description>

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
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.graphflux</groupId>
      <artifactId>graphflux-files</artifactId>
      <exclusions>
        <!-- Spark reads the files; only the rules for values and the scratch files are used. -->
        <exclusion>
          <groupId>org.duckdb</groupId>
          <artifactId>duckdb_jdbc</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-mllib_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- A JVM has one Spark, and the tests need two kinds. -->
          <reuseForks>false</reuseForks>
          <!-- What local-cluster needs to start executors. -->
          <environmentVariables>
            <SPARK_HOME>${project.build.directory}/spark-home</SPARK_HOME>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <SPARK_SCALA_VERSION>2.13</SPARK_SCALA_VERSION>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <!-- One jar for spark-submit. Spark's own Netty comes first there, and is too old for the workers. -->
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/graphflux-spark-all.jar</outputFile>
              <!-- The published jar is the plain one, whose POM keeps its dependencies. -->
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <relocations>
                <relocation>
                  <pattern>io.netty</pattern>
                  <shadedPattern>io.graphflux.shaded.io.netty</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>io.netty:*</artifact>
                  <excludes>
                    <exclude>META-INF/native/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
