<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-forewave-project">
    <comment>Forewave project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="forewave"/>
    <glob pattern="*.forewave"/>
  </mime-type>
</mime-info>
