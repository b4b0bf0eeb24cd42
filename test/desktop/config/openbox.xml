<?xml version="1.0"?>
<!-- No key bindings, so that every key reaches the window under test. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <!-- To focus on a click, Openbox would hold the click back, and on a busy machine later keys would overtake it. -->
  <focus><followMouse>yes</followMouse><focusDelay>0</focusDelay></focus>
  <mouse>
    <context name="Titlebar">
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
    </context>
    <context name="Desktop">
      <mousebind button="Left" action="Press"><action name="Focus"/></mousebind>
    </context>
  </mouse>
  <applications>
    <application title="Event Tester"><fullscreen>yes</fullscreen></application>
  </applications>
</openbox_config>
