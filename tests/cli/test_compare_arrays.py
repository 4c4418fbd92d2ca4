"""`warpmend compare` on files that NumPy itself wrote."""

import zipfile

import pytest

np = pytest.importorskip("numpy")


def compare(user, reference, candidate, *options):
    np.save(user.folder / "a.npy", reference)
    np.save(user.folder / "b.npy", candidate)
    return user.report("compare", "a.npy", "b.npy", *options)[1]


def values(report):
    return report["parts"][0]["values"]


@pytest.mark.parametrize("dtype", ["<f2", "<f4", ">f4", "<f8", ">f8", "i1", "u1", "<i2", ">u4", "<i8", "<u8"])
@pytest.mark.parametrize("orders", ["CC", "FF", "CF"])
def test_every_type_and_order(user, dtype, orders):
    reference = np.arange(24).reshape(2, 3, 4).astype(dtype)
    candidate = reference.copy()
    candidate[1, 0, 2] = 100
    found = values(
        compare(user, np.asarray(reference, order=orders[0]), np.asarray(candidate, order=orders[1]))
    )
    assert found["unequal"] == 1
    assert (found["worst"]["where"], found["worst"]["reference"], found["worst"]["candidate"]) == (
        "[1, 0, 2]",
        14,
        100,
    )


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_ulps_are_those_of_the_type(user, dtype):
    reference = np.array([0, 1, -2, 1000], dtype)
    candidate = reference
    for _ in range(3):
        candidate = np.nextafter(candidate, np.array(-np.inf, dtype))
    assert compare(user, reference, candidate, "--ulp", "3")["verdict"] == "within-tolerance"
    assert values(compare(user, reference, candidate, "--ulp", "2"))["beyond_tolerance"] == 4


def test_relative_l2_is_numpys(user):
    reference = np.random.default_rng(1).normal(size=10_000)
    candidate = reference.astype("f4")
    expected = np.linalg.norm(candidate - reference) / np.linalg.norm(reference)
    assert values(compare(user, reference, candidate))["relative_l2"] == pytest.approx(expected, rel=1e-9)


def test_unusual_elements(user):
    assert compare(user, np.array([2**62 + 1]), np.array([2**62]), "--ulp", "4")["verdict"] == "different"
    assert (
        compare(user, np.array([np.nan]), np.array([np.nan]))["findings"][0]["cause"] == "non-finite-result"
    )
    assert compare(user, np.array(["ab"]), np.array(["ac"]), "--atol", "9")["verdict"] == "different"
    grid = np.arange(6).reshape(2, 3) * (1 + 1j)
    changed = np.asfortranarray(grid + np.array([[0, 0, 1j], [0, 0, 0]]))
    for reference in (grid, np.asfortranarray(grid)):
        assert values(compare(user, reference, changed))["worst"]["where"] == "[0, 2].imag"


def test_records_are_compared_field_by_field(user):
    def records(*names):
        return np.array([(1.0, 2.0), (3.0, 4.0)], [(name, "f8") for name in names])

    reference = records("x", "y")
    assert values(compare(user, reference, records("y", "x")))["worst"]["where"] == "[0].x"
    assert 'field "y" is only' in compare(user, reference, records("x", "z"))["findings"][0]["summary"]
    swapped = np.array([(2.0, 1.0), (4.0, 3.0)], [("y", ">f4"), ("x", "f8")])
    assert compare(user, reference, swapped)["verdict"] == "identical"
    swapped["x"][1] += 1e-9
    assert compare(user, reference, swapped, "--atol", "1e-8")["verdict"] == "within-tolerance"
    reference["y"][1] = np.nan
    assert values(compare(user, reference, reference))["non_finite"] == 1


def test_nested_records_with_padding(user):
    fields = [(("Label", "it's"), "S3"), ("at", [("v", "f4", (2,)), ("n", "i1")], (2,)), ("z", "c16")]
    reference = np.zeros((2, 3), np.dtype(fields, align=True))
    candidate = np.zeros((2, 3), fields, order="F")
    report = compare(user, reference, candidate)
    assert (report["verdict"], values(report)["count"]) == ("identical", 48)
    assert "of padding" in report["findings"][0]["summary"]
    candidate["at"]["v"][1, 0, 1, 0] = 5
    candidate["it's"][0, 2] = b"up"
    report = compare(user, reference, candidate)
    assert values(report)["worst"]["where"] == "[1, 0].at[1].v"
    assert """[0, 2].it's: "" against "up\"""" in report["findings"][0]["summary"]


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        (np.array([5], "M8[s]"), np.array([5], "M8[ms]")),
        (np.array([5], "m8[s]"), np.array([5], "i8")),
        (np.array([1 + 2j]), np.array([[1.0, 2.0]])),
        (np.array(["a"], "U1"), np.array([b"a"], "S4")),
        (np.array([["a", "b"], ["c", "d"]]), np.array([["a", "b"], ["c", "d"]]).T),
        (np.ones(1, [("x", "f4")]), np.ones(1, "f4").view([("x", "i4")])),
    ],
)
def test_equal_bytes_that_mean_something_else(user, reference, candidate):
    assert compare(user, reference, candidate)["verdict"] == "different"


def test_the_width_of_strings_is_no_part_of_them(user):
    assert compare(user, np.array(["ab"], "U2"), np.array(["ab"], "U9"))["verdict"] == "identical"


@pytest.mark.parametrize(
    ("text", "verdict", "message"),
    [
        ("x,y\n1.5,2\n3,4\n", "identical", "Set aside 1 line of titles"),
        ("a 1.5 2\nb 3 4\n", "identical", "Set aside 2 words"),
        ("CUDA error 700\n1.5,2\n3,4\n", "different", "CUDA error 700"),
        ("1.5,2\nNA,NA\n3,4\n", "different", "NA,NA"),
        ("1.5,2\n,\n3,4\n", "different", "line 2 of the candidate"),
        ("1.5,,2\n3,4,\n", "different", "an empty field"),
        ("1.5 2\n3 4 FAILED\n", "different", "FAILED"),
        ("1.5 2\n3\n4\n", "different", "rows of 1"),
    ],
)
def test_all_of_a_text_counts_against_an_array(user, text, verdict, message):
    np.save(user.folder / "a.npy", [[1.5, 2], [3, 4]])
    (user.folder / "b.txt").write_text(text)
    report = user.report("compare", "a.npy", "b.txt")[1]
    assert (report["verdict"], message in report["findings"][0]["summary"]) == (verdict, True)


def test_an_archive_with_two_arrays_of_one_name_is_refused(user):
    with zipfile.ZipFile(user.folder / "a.npz", "w") as archive:
        for name in ("w.npy", "w"):
            archive.writestr(name, "1")
    assert 'two arrays named "w"' in user.warpmend("compare", "a.npz", "a.npz").stderr


def test_shapes(user):
    report = compare(user, np.zeros((2, 3)), np.zeros((3, 2)))
    assert "the reference has the shape (2, 3), the candidate (3, 2)" in report["findings"][0]["summary"]


def test_archives(user):
    np.savez(user.folder / "a.npz", w=np.ones(9000), b=np.zeros(2), gone=np.ones(1))
    np.savez_compressed(user.folder / "b.npz", b=np.zeros(2), w=np.ones(9000) + 1e-9)
    report = user.report("compare", "a.npz", "b.npz", "--atol", "1e-8")[1]
    verdicts = {part["name"]: part["verdict"] for part in report["parts"]}
    assert verdicts == {"b": "identical", "gone": "different", "w": "within-tolerance"}


def test_formats_mix(user):
    grid = np.arange(6, dtype="f4").reshape(2, 3) / 4
    np.save(user.folder / "a.npy", grid)
    np.savetxt(user.folder / "b.csv", grid, delimiter=",", header="x1,x2,x3")
    np.savetxt(user.folder / "wrapped.txt", grid.reshape(3, 2))
    grid.tofile(user.folder / "c.f32")
    grid.tofile(user.folder / "dump")
    (grid.view("u4") >> 16).astype("u2").tofile(user.folder / "d.bin")
    for other in (["b.csv"], ["c.f32"], ["dump", "--dtype", "float32"], ["d.bin", "--dtype", "bf16"]):
        report = user.report("compare", "a.npy", *other)[1]
        assert (report["verdict"], values(report)["count"]) == ("identical", 6), other
    assert user.report("compare", "a.npy", "wrapped.txt")[0] == 1
    assert "--dtype" in user.warpmend("compare", "dump", "dump").stderr


def test_spikes_in_an_array(user):
    assert compare(user, [[0.5, 1], [0.75, 2]], [[0.75, 2], [0.5, 1]], "--spikes")["verdict"] == "identical"
    assert compare(user, [[0.5, 1, -65]], [[0.5, 1, -64]], "--spikes")["verdict"] == "different"


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("x.npy", lambda data: data[:-8], "cut short: 1 value"),
        ("x.npy", lambda data: data[:20], "cut short in its .npy header"),
        ("x.npy", lambda data: data + data, "more data follows"),
        (
            "x.npy",
            lambda data: data.replace(b"(64,), }" + b" " * 20, b"(" + b"9" * 22 + b",), }"),
            "impossibly",
        ),
        ("x.npz", lambda data: data[:-30], "cut short or damaged"),
        ("x.npz", lambda data: data[:400] + b"!" + data[401:], "checksum"),
        ("x.f64", lambda data: data[:-1], "no multiple of 8"),
    ],
)
def test_damage_is_named(user, name, damage, message):
    path = user.folder / name
    {"npy": np.save, "npz": np.savez, "f64": lambda to, array: array.tofile(to)}[name[2:]](path, np.ones(64))
    path.write_bytes(damage(path.read_bytes()))
    result = user.warpmend("compare", name, name)
    assert result.returncode == 2
    assert message in result.stderr
