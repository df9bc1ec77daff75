"""Downloads, against a server on the loopback address that stands in for every host."""

import gzip
import io
import json
import os
import socket
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from math import log2
from pathlib import Path

import numpy as np
import pytest
from small_cohorts import cohortlens

from cohortlens import io as reading
from cohortlens.examples import simulate_expression
from cohortlens.io import fetch, limits, public_karyotypes, public_sarcoma
from cohortlens.io.public import download
from cohortlens.studies import KaryotypeStudy, SarcomaStudy

HGNC = "hgnc_complete_set.txt"
HPRD = "HPRD_FLAT_FILES_041310.tar.gz"
MEMBER = "BINARY_PROTEIN_PROTEIN_INTERACTIONS.txt"
INTERACTIONS = b"TP53\t00001\tNP_1.1\tMLL\t00002\tNP_2.1\tin vivo\t1\n"
ADULTS = ["TCGA-DX-A1KU-01A", "TCGA-FX-A2QS-01A", "TCGA-FX-A2QS-11A"]
CHILDREN = ["TARGET-40-PASUUH-01A", "TARGET-40-0A4HLD-01A"]
IDS = ["ENSG00000141510.18", "ENSG00000118058.24"]


def tar(members, links=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, target in links:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def xena(samples, counts):
    rows = [[gene, *(str(log2(n + 1)) for n in row)] for gene, row in zip(IDS, counts, strict=True)]
    return gzip.compress("\n".join(map("\t".join, [["Ensembl_ID", *samples], *rows])).encode())


def clinical(samples, diagnosis):
    header = "sample\tid\tsubmitter_id\tprimary_diagnosis.diagnoses\tsample_type.samples"
    rows = [f"{s}\tu{n}\t{s[:-4]}\t{diagnosis}\tPrimary Tumor" for n, s in enumerate(samples)]
    return gzip.compress("\n".join([header, *rows]).encode())


def published_files():
    biogrid = io.BytesIO()
    with zipfile.ZipFile(biogrid, "w") as archive:
        archive.writestr(
            "BIOGRID-MV-Physical-4.4.0.tab3.txt",
            "#BioGRID Interaction ID\tOfficial Symbol Interactor A\tOfficial Symbol Interactor B"
            "\tExperimental System Type\tOrganism ID Interactor A\tOrganism ID Interactor B\n"
            "1\tTP53\tKMT2A\tphysical\t9606\t9606\n2\tTrp53\tKmt2a\tphysical\t10090\t10090\n",
        )
    probemap = f"id\tgene\tchrom\n{IDS[0]}\tTP53\tchr17\n{IDS[1]}\tKMT2A\tchr11\n"
    return {
        "TCGA-SARC.star_counts.tsv.gz": xena(ADULTS, [[5, 6, 7], [100, 0, 1]]),
        "TARGET-OS.star_counts.tsv.gz": xena(CHILDREN, [[9, 10], [11, 500]]),
        "TCGA-SARC.clinical.tsv.gz": clinical(ADULTS, "Leiomyosarcoma, NOS"),
        "TARGET-OS.clinical.tsv.gz": clinical(CHILDREN, "Osteosarcoma, NOS"),
        "h.all.v2024.1.Hs.symbols.gmt": b"HALLMARK_P53_PATHWAY\thttps://example.org\tTP53\tMDM2\n",
        "gencode.v36.annotation.gtf.gene.probemap": probemap.encode(),
        HGNC: b"symbol\tprev_symbol\tentrez_id\nTP53\t\t7157\nKMT2A\tMLL\t4297\n",
        HPRD: tar({f"FLAT_FILES_072010/{MEMBER}": INTERACTIONS}),
        "9606.protein.physical.links.v12.0.txt.gz": gzip.compress(
            b"protein1 protein2 combined_score\n9606.P1 9606.P2 900\n"
        ),
        "9606.protein.info.v12.0.txt.gz": gzip.compress(
            b"#string_protein_id\tpreferred_name\n9606.P1\tTP53\n9606.P2\tKMT2A\n"
        ),
        "BIOGRID-MV-Physical-LATEST.tab3.zip": biogrid.getvalue(),
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path[1:])
        mishap = self.server.mishaps.pop(0) if self.server.mishaps else None
        if content is None or mishap == 503:
            self.send_error(mishap or 404)
            return
        if mishap == "hang up":
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content) + self.server.withheld))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if mishap == "drop" else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "deep" / "cache"


@pytest.fixture(autouse=True)
def server(monkeypatch, cache):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.withheld = published_files(), [], 0
        monkeypatch.setenv("COHORTLENS_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("COHORTLENS_CACHE", str(cache))
        server.mishaps = []
        monkeypatch.setattr(download._download.retry, "sleep", lambda seconds: None)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("network", ["hprd", "string", "biogrid"])
def test_the_public_sarcomas_arrive_as_counts_on_a_network(network):
    public = public_sarcoma(network)
    expression = reading.load_expression(public.files["expression"])
    links = reading.read_network(public.files["network"])
    match = reading.match_genes(expression.values, links, public.files["gene_map"])
    assert match.expression.T.to_dict("list") == {
        "TP53": [5, 6, 7, 9, 10],
        "KMT2A": [100, 0, 1, 11, 500],
    }
    assert public.exclude == ("TCGA-FX-A2QS-11A",)
    diagnoses = reading.read_samples(public.files["samples"])["primary_diagnosis.diagnoses"]
    assert list(diagnoses.index) == ADULTS + CHILDREN and diagnoses.nunique() == 2
    assert list(match.network.genes) == ["KMT2A", "TP53"]
    assert list(expression.source.unique()) == ["TCGA-SARC", "TARGET-OS"]
    assert any(reading.DATASETS[network].terms in note for note in public.notes)


def test_a_user_with_a_network_downloads_none(server):
    assert "network" not in public_sarcoma(None).files
    assert len(server.requests) == 6


def test_a_download_outlasts_a_dropped_connection_and_a_busy_server(server, cache):
    server.mishaps = ["drop", 503, "hang up"]
    sets = reading.read_gene_sets(fetch("hallmarks")["gene_sets"])
    assert sets == {"HALLMARK_P53_PATHWAY": ["TP53", "MDM2"]}
    assert len(server.requests) == 4 and len(list(cache.iterdir())) == 1


def test_only_what_may_pass_is_tried_again_and_not_for_ever(server, refusal):
    server.mishaps = [503] * 9
    assert "answered 503" in refusal(fetch, "hgnc") and len(server.requests) == 5
    server.mishaps, server.files[HGNC] = [], None
    assert "answered 404" in refusal(fetch, "hgnc") and len(server.requests) == 6


def test_a_failure_does_not_name_the_home_folder(server, refusal, monkeypatch, tmp_path):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    server.files[HGNC] = None
    assert f"save it as {Path('~/deep/cache', HGNC)}," in refusal(fetch, "hgnc")


def test_the_public_karyotypes_are_the_lymphoid_cases(server, mitelman_zip, cache):
    server.files["mitelman_db.zip"] = mitelman_zip
    fetch("mitelman")
    os.utime(cache / "mitelman_db.zip", (0, 86_400))
    table, public = public_karyotypes()
    assert list(table["id"]) == ["1:1:1"]
    assert public.downloaded == {"mitelman_db.zip": "1970-01-02"}
    assert "downloaded on 1970-01-02" in public.notes[-1]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("name", "file", "content", "withheld", "cause"),
    [
        ("hgnc", HGNC, None, 0, "the server answered 404 Not Found"),
        ("hgnc", HGNC, b"symbol\tprev_symbol\n", 50, "the connection broke off"),
        ("hgnc", HGNC, b"<html>prev_symbol is down</html>", 0, "it is a web page"),
        ("hgnc", HGNC, b'{"error": "quota"}', 0, "it lacks 'prev_symbol'"),
        ("hgnc", HGNC, b"", 0, "it lacks 'prev_symbol'"),
        ("hprd", HPRD, tar({MEMBER: INTERACTIONS})[:-6], 0, "is damaged or cut short"),
        ("hprd", HPRD, b"Moved", 0, "not the expected file"),
        ("mitelman", "mitelman_db.zip", b"PK\x03\x04", 0, "is damaged or cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(
    server, cache, refusal, name, file, content, withheld, cause
):
    server.files[file], server.withheld = content, withheld
    message = refusal(fetch, name)
    assert cause in message
    assert f"/{file} by hand, save it as {cache / file}," in message
    assert list(cache.iterdir()) == []


def test_with_no_network_a_file_put_there_by_hand_is_used(monkeypatch, cache, refusal):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("COHORTLENS_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "could not be reached" in refusal(fetch, "hprd")
        (cache / HPRD).write_bytes(b"<html>")
        assert f"{HPRD} in the cache cannot be used: it is a web page" in refusal(fetch, "hprd")
        (cache / HPRD).write_bytes(published_files()[HPRD])
        assert fetch("HPRD")["network"].read_bytes() == INTERACTIONS


def test_a_download_stops_at_the_size_limit(monkeypatch, cache, refusal):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 20)
    assert "more than 20 bytes" in refusal(fetch, "hgnc")
    assert list(cache.iterdir()) == []


def test_an_archive_cannot_write_outside_the_cache(server, tmp_path, cache):
    outside = tmp_path / "outside"
    members = {"../escape": b"x", str(outside): b"x", f"../../{MEMBER}": INTERACTIONS}
    server.files[HPRD] = tar(members, links=[(MEMBER, str(outside))])
    assert fetch("hprd")["network"].read_bytes() == INTERACTIONS
    written = {path for path in tmp_path.rglob("*") if not path.is_dir()}
    assert written == {cache / HPRD, cache / MEMBER}


def test_an_unknown_name_suggests_a_known_one(refusal):
    assert "Did you mean 'hprd'?" in refusal(fetch, "hrpd")


def simulated_sarcomas():
    """The example cohort in the layouts of Xena and HPRD. Its first sample is a normal tissue."""
    example = simulate_expression(seed=1)
    counts = example.counts.iloc[:, ::3]
    ids = [f"ENSG{n:011}.2" for n in range(len(counts))]
    adults = [f"TCGA-DX-A{n:03}-{'01' if n else '11'}A" for n in range(counts.shape[1] - 5)]
    children = [f"TARGET-40-PA{letter * 4}-01A" for letter in "KLMNP"]
    logs = np.log2(counts + 1).set_axis(adults + children, axis=1).set_axis(ids)
    pairs = example.network.edges[["source", "target"]].to_numpy()
    edges = "".join(f"{a}\t1\tNP_1.1\t{b}\t2\tNP_2.1\tin vivo\t1\n" for a, b in pairs)
    symbols = "".join(f"{id_}\t{gene}\n" for id_, gene in zip(ids, counts.index, strict=True))
    files = {
        "gencode.v36.annotation.gtf.gene.probemap": f"id\tgene\n{symbols}".encode(),
        HPRD: tar({f"FLAT_FILES_072010/{MEMBER}": edges.encode()}),
    }
    for name, samples in {"TCGA-SARC": adults, "TARGET-OS": children}.items():
        table = logs[samples].to_csv(sep="\t", index_label="Ensembl_ID")
        files[f"{name}.star_counts.tsv.gz"] = gzip.compress(table.encode())
        files[f"{name}.clinical.tsv.gz"] = clinical(samples, f"Sarcoma of {name}")
    return files, adults[1:] + children


def saved_with_credit(study, folder, cache):
    study.save()
    summary = json.loads((folder / "summary.json").read_text("utf-8"))
    assert not summary["simulated"] and summary["download_dates"]
    assert summary["downloads"].keys() == summary["download_dates"].keys()
    page = (folder / "report.html").read_text("utf-8")
    assert "Terms: " in page and str(cache) not in page + str(summary)


def test_the_public_sarcoma_study_has_only_tumours_and_their_diagnoses(server, tmp_path, cache):
    files, tumours = simulated_sarcomas()
    server.files |= files
    server.mishaps = ["drop", 503, None, "drop"]
    study = SarcomaStudy(dataset="public", checks=False, output_dir=tmp_path / "out")
    assert list(study.clusters.index) == tumours
    assert study.annotations["primary_diagnosis.diagnoses"].nunique() == 2
    saved_with_credit(study, tmp_path / "out", cache)


def test_the_public_karyotype_study(server, mitelman_zip, tmp_path, cache):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(mitelman_zip)) as few, zipfile.ZipFile(packed, "w") as many:
        lesions = ["t(8;14)(q24;q32)", "t(14;18)(q32;q21)"] * 10
        lesions[:4] = [f"del(6)(q21),{text}" for text in lesions[:4]]
        rows = {
            "KCLONE": [f"9\t{n}\t1\t1\t46\t46\t46,XY,{text}\t" for n, text in enumerate(lesions)],
            "CYTOGEN": [f"9\t{n}\tM\t9\t\t1801\t" for n in range(len(lesions))],
        }
        for name in few.namelist():
            more = rows.get(name[3:].partition(".")[0], [])
            many.writestr(name, few.read(name) + "\r\n".join(["", *more]).encode())
    server.files["mitelman_db.zip"], server.mishaps = packed.getvalue(), ["drop", 503]
    study = KaryotypeStudy(dataset="public", checks=False, output_dir=tmp_path / "out")
    assert len(study.clusters) == 21
    saved_with_credit(study, tmp_path / "out", cache)


def test_the_fetch_command_prints_the_place_and_the_terms(server, cache):
    server.mishaps = ["drop", 503]
    done = cohortlens("fetch", "hprd")
    assert str(cache) in done.stdout and "non-commercial" in done.stdout
    del server.files[HGNC]
    failed = cohortlens("fetch", "hgnc")
    assert (
        failed.returncode == 1 and str(cache) in failed.stderr and "Traceback" not in failed.stderr
    )
