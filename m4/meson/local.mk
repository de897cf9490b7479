meson_parts = m4/meson/choices.in m4/meson/probe.in m4/meson/site.in m4/meson/words.in
EXTRA_DIST += $(meson_parts)

meson.build: $(meson_parts)
