# The files from which scripts read CANN's version. They name the oldest release that has every emulated arch.
set(major 9)
set(version ${major}.0.0)

foreach(component IN ITEMS compiler opp runtime toolkit share/info/asc-devkit share/info/runtime)
  file(WRITE "${layout}/${component}/version.info" "Version=${version}\nversion_dir=emulator\n")
endforeach()
foreach(cpu IN ITEMS aarch64 x86_64)
  file(WRITE "${layout}/${cpu}-linux/ascend_toolkit_install.info"
       "package_name=ascend-emulator\nversion=${version}\ninnerversion=emulator\narch=${cpu}\nos=linux\n")
endforeach()
file(WRITE "${layout}/version.cfg" "# The emulator, not CANN.\ntoolkit_running_version=[${version}:${version}]\n")

foreach(component IN ITEMS asc_devkit cann runtime)
  string(TOUPPER ${component} prefix)
  file(WRITE "${layout}/include/version/${component}_version.h"
       "#pragma once\n#define ${prefix}_VERSION_STR \"${version}\"\n#define ${prefix}_MAJOR ${major}\n"
       "#define ${prefix}_MINOR 0\n#define ${prefix}_PATCH 0\n#define ${prefix}_VERSION_NUM ${major}0000000\n")
endforeach()
