<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <!-- The tests cause warnings by the thousand. -Dmillrace.log=INFO shows them. -->
    <filter class="ch.qos.logback.classic.filter.ThresholdFilter">
      <level>${millrace.log:-ERROR}</level>
    </filter>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level [%thread] %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <!-- It logs an error for each connection that a test breaks. -->
  <logger name="org.apache.spark" level="OFF"/>
  <root level="INFO">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
