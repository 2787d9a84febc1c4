<?xml version="1.0" encoding="UTF-8"?>
<!-- As fastdds_large_frames.xml, for the 1.7 MB pictures of watch_node, which would overwrite its markers
     before they are read. With 12 MB, both segments fit the 64 MB of a container's /dev/shm. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_displays</transport_id>
      <type>SHM</type>
      <segment_size>12582912</segment_size>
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
        <transport_id>large_displays</transport_id>
      </userTransports>
      <useBuiltinTransports>true</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
