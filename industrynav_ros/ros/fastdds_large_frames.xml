<?xml version="1.0" encoding="UTF-8"?>
<!-- The stock shared-memory segment is 0.5 MB, so a 7 MB RGB-D frame overruns it and must be sent again,
     sometimes seconds later. The built-in transports stay on, so that stock subscribers still connect.
     A process reads one profile, so this one repeats fastdds_simulation.xml. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_frames</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
      <port_queue_capacity>2048</port_queue_capacity>
    </transport_descriptor>
  </transport_descriptors>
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
      <userTransports>
        <transport_id>large_frames</transport_id>
      </userTransports>
      <useBuiltinTransports>true</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
