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

  <artifactId>graphflux-distribution</artifactId>
  <packaging>pom</packaging>
  <description>The archives of the graphflux command: a full one for the platform that builds it, and a slim one.</description>

  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.graphflux</groupId>
      <artifactId>graphflux-cli</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>release</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.6.4</version>
            <executions>
              <execution>
                <id>completion</id>
                <phase>prepare-package</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <arguments>
                    <argument>-classpath</argument>
                    <classpath/>
                    <argument>io.graphflux.cli.internal.Main</argument>
                    <argument>completion</argument>
                  </arguments>
                  <outputFile>${project.build.directory}/completion.bash</outputFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <!-- These jars carry native libraries for up to 27 platforms. -->
            <artifactId>maven-antrun-plugin</artifactId>
            <executions>
              <execution>
                <id>trim</id>
                <phase>prepare-package</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <macrodef name="trim">
                      <attribute name="jar"/>
                      <attribute name="into"/>
                      <attribute name="keep"/>
                      <sequential>
                        <local name="file"/>
                        <basename property="file" file="@{jar}"/>
                        <zip destfile="${project.build.directory}/trimmed/@{into}/${file}" filesonly="true" duplicate="preserve">
                          <zipfileset src="@{jar}" excludes="**/*.so **/*.so_* **/*.a **/*.dll **/*.dylib **/*.jnilib"/>
                          <zipfileset src="@{jar}" includes="@{keep}"/>
                        </zip>
                      </sequential>
                    </macrodef>
                    <delete dir="${project.build.directory}/trimmed"/>
                    <trim jar="${org.duckdb:duckdb_jdbc:jar}" into="full" keep="*.so_${duckdb.platform}"/>
                    <trim jar="${ai.djl.pytorch:pytorch-jni:jar}" into="full" keep="jnilib/${pytorch.platform}/**"/>
                    <!-- The slim archive is for Linux and macOS on x86-64 and AArch64, and Windows on x86-64. -->
                    <trim jar="${com.github.luben:zstd-jni:jar}" into="common"
                          keep="linux/amd64/* linux/aarch64/* darwin/** win/amd64/*"/>
                    <trim jar="${net.java.dev.jna:jna:jar}" into="common"
                          keep="**/linux-x86-64/* **/linux-aarch64/* **/darwin-*/* **/win32-x86-64/*"/>
                    <trim jar="${org.xerial.snappy:snappy-java:jar}" into="common"
                          keep="**/Linux/x86_64*/* **/Linux/aarch64/* **/Mac/*64/* **/Windows/x86_64/*"/>
                    <trim jar="${at.yawk.lz4:lz4-java:jar}" into="common"
                          keep="**/linux/amd64/* **/linux/aarch64/* **/darwin/** **/windows/amd64/*"/>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-assembly-plugin</artifactId>
            <version>3.8.0</version>
            <configuration>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <tarLongFileMode>posix</tarLongFileMode>
            </configuration>
            <executions>
              <execution>
                <id>full</id>
                <phase>package</phase>
                <goals>
                  <goal>single</goal>
                </goals>
                <configuration>
                  <descriptors>
                    <descriptor>archive.xml</descriptor>
                  </descriptors>
                  <finalName>graphflux-${project.version}-${pytorch.platform}</finalName>
                </configuration>
              </execution>
              <execution>
                <id>slim</id>
                <phase>package</phase>
                <goals>
                  <goal>single</goal>
                </goals>
                <configuration>
                  <descriptors>
                    <descriptor>slim.xml</descriptor>
                  </descriptors>
                  <finalName>graphflux-${project.version}-slim</finalName>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
