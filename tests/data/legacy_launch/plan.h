#pragma once

struct Plan {
  int factor;
};
