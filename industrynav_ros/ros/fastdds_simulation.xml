<?xml version="1.0" encoding="UTF-8"?>
<!-- As fastdds.xml, with a lease of an hour. Processes that all stand still for longer than their lease, which
     is 20 s by default, drop each other, and lose the messages of the step that they were in. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="industrynav" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseDuration><sec>3600</sec></leaseDuration>
        </discovery_config>
      </builtin>
      <propertiesPolicy>
        <properties>
          <property>
            <name>fastdds.type_propagation</name>
            <value>disabled</value>
          </property>
        </properties>
      </propertiesPolicy>
    </rtps>
  </participant>
</profiles>
