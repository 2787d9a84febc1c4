// The sky behind everything, and the haze before far things. Indoors there is neither.
#pragma once
#include "lens.hpp"

class Sky {
    static constexpr float horizon[3] = {HORIZON}, zenith[3] = {ZENITH};
    bool has_sky;
    Ramp rays[3];

  public:
    Sky(const Frame &frame, int left, int top) : has_sky(frame.has_sky) {
        for (int axis = 0; axis < 3; axis++) {
            const double *ray = frame.rays[axis];
            rays[axis] = {float(ray[0]), float(ray[1]), float(ray[0] * left + ray[1] * top + ray[2])};
        }
    }

    Color background(Floats x, Floats y) const {
        if (!has_sky) return {all(255.f), all(255.f), all(255.f)};
        const Floats east = rays[0].at(x, y), north = rays[1].at(x, y), up = most(rays[2].at(x, y), all(0.f));
        const Floats share = roots(up / roots(east * east + north * north + up * up + 1e-12f));
        auto channel = [&](int k) { return 255 * horizon[k] + 255 * (zenith[k] - horizon[k]) * share; };
        return {channel(0), channel(1), channel(2)};
    }

    Color hazed(const Color &color, Floats nearness) const {
        if (!has_sky) return color;
        const Floats share = 1 / (1 + float(HAZE) * nearness);
        auto channel = [&](Floats value, int k) { return value + (255 * horizon[k] - value) * share; };
        return {channel(color.red, 0), channel(color.green, 1), channel(color.blue, 2)};
    }
};
