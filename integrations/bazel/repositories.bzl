"""A repository with a toolchain for an installed exelink."""

_BUILD = """
load("{defs}", "exelink_toolchain")

exports_files(["{program}"])

exelink_toolchain(name = "installed", exelink = "{program}")

toolchain(name = "toolchain", toolchain = ":installed", toolchain_type = "{toolchain_type}")
"""

def _installed_impl(ctx):
    wanted = ctx.attr.path or ctx.getenv("EXELINK_EXECUTABLE")
    ctx.getenv("PATH")  # so that a new PATH looks again
    path = ctx.path(wanted) if wanted else ctx.which("exelink") or ctx.which("exelink.exe")
    if not path or not path.exists:
        fail("exelink was not found; put it on PATH, or set path or EXELINK_EXECUTABLE")

    # A copy, since a sandbox or a remote worker cannot follow a link out of the build.
    program = "bin/exelink.exe" if path.basename.endswith(".exe") else "bin/exelink"
    ctx.file(program, ctx.read(path), executable = True, legacy_utf8 = False)
    ctx.file("BUILD.bazel", _BUILD.format(defs = Label("//:defs.bzl"), program = program, toolchain_type = Label("//:toolchain_type")))

installed_exelink = repository_rule(
    implementation = _installed_impl,
    doc = "Offers :toolchain for the exelink at path, in EXELINK_EXECUTABLE, or on PATH.",
    attrs = {"path": attr.string(doc = "The program's absolute path.")},
    local = True,
)
