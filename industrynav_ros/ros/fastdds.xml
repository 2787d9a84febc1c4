<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS 3 asks its peers for the types that it does not know, and a race in that service
     (TypeLookupManager::notify_callbacks) can crash a node or leave a topic unconnected.
     Without the service, topics are matched by the type's name, as in Fast DDS 2. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="industrynav" is_default_profile="true">
    <rtps>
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
