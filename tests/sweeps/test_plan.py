import pytest
from hypothesis import given
from hypothesis import strategies as st

from tonebook import InputError
from tonebook.sweeps.plan import read_sweep
from tonebook.sweeps.pools import shares

GRID = "chapter: tone_encoding\nparameters: {corpus: recordings/}\ngrid: {seed: [0, 1, 2]}\n"


@pytest.fixture
def read(tmp_path):
    def reader(text, encoding="utf-8"):
        (tmp_path / "s.yaml").write_text(text, encoding=encoding)
        return read_sweep(tmp_path / "s.yaml")

    return reader


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GRID, "utf-8-sig"),
        (GRID, "utf-16"),
        ("# A title\n\n---\n" + GRID.replace("\n", "\r\n\r\n").replace("grid", "Grid"), "utf-8"),
    ],
)
def test_a_file_as_editors_save_it(read, text, encoding):
    runs = read(text, encoding)
    assert runs == read(GRID) and [run.parameters["seed"] for run in runs] == [0, 1, 2]


def test_lists_grids_chapters_and_profiles_combine(read):
    runs = read("""
- {chapter: [tone_encoding, ciwgan], grid: {seed: [0, 1]}, runs: [{corpus: a}, {corpus: b}, {corpus: a}]}
- {chapter: chokri_classifiers, profile: open, parameters: {tone_map: {01: no}, language: ~}}
""")
    last = runs[-1].parameters
    assert len(runs) == 9 and (last["corpus"], last["tone_map"], last["language"]) == ("muong", {"01": "no"}, "")


@given(st.permutations([0, 1, 2, 7]))
def test_a_run_keeps_its_name_whatever_stands_beside_it(read, seeds):
    names = {run.parameters["seed"]: run.name for run in read(GRID.replace("[0, 1, 2]", str(seeds)))}
    assert [names[seed] for seed in range(3)] == [run.name for run in read(GRID)] and len(set(names.values())) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GRID.replace("seed", "sead"), "s.yaml.*Did you mean 'seed'"),
        (GRID.replace("2]", "x]"), "'seed' is 'x'"),
        (GRID.replace("grid", "grids"), "Did you mean 'grid'"),
        (GRID + "grid: {repeats: [1]}", "'grid' is given twice"),
        (GRID.replace("0, 1, 2", ""), "no values"),
        (GRID + "runs: [{seed: 3}]", "both `grid` and `runs`"),
        (GRID.replace("corpus", "out"), "Remove `out`"),
        ("grid: {seed: [0]}", "no `chapter`"),
        ("chapter: [", "not YAML"),
        ("", "0 runs"),
        (GRID.replace("[0, 1, 2]", f"{list(range(200))}, repeats: {list(range(1, 200))}"), "over 10,000"),
        ("- &b " + str({"chapter": "ciwgan", "grid": {"seed": list(range(200))}}) + "\n- *b" * 60, "over 10,000"),
        (GRID + "runs: " + "[" * 500 + "]" * 500, "nested over 20 deep"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(900)), "nested over 20 deep"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(9)), "aliases"),
        ("chapter: &loop [*loop]", "aliases"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_file_is_explained(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_jobs_share_out_cores_and_gpus():
    found = [(each["OMP_NUM_THREADS"], each["CUDA_VISIBLE_DEVICES"]) for each in shares(3, cores=8, gpus=["4", "5"])]
    assert found == [("3", "4"), ("3", "5"), ("2", "4")]
