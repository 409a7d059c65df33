<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>com.example</groupId>
    <artifactId>parent</artifactId>
    <version>1</version>
  </parent>
  <artifactId>library</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.jcuda</groupId>
      <artifactId>jcublas</artifactId>
      <version>12.6.0</version>
      <exclusions>
        <!-- Compiling needs no native code. -->
        <exclusion>
          <groupId>org.jcuda</groupId>
          <artifactId>jcuda-natives</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.jcuda</groupId>
          <artifactId>jcublas-natives</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
