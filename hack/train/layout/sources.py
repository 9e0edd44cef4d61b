"""The Debian packages that supply prose, code, fonts and real PDFs."""

import subprocess
from pathlib import Path

PROSE = ("anarchism", "debian-handbook", "debian-reference-en", "debian-reference-zh-cn", "python3.11-doc")
FONTS = (
    *("fonts-arphic-gbsn00lp", "fonts-cabin", "fonts-comic-neue", "fonts-crosextra-caladea", "fonts-crosextra-carlito"),
    *("fonts-dejavu-core", "fonts-ebgaramond", "fonts-lato", "fonts-league-spartan", "fonts-liberation2"),
    *("fonts-oldstandard", "fonts-open-sans", "fonts-paratype", "fonts-quicksand", "fonts-roboto-unhinted"),
    *("fonts-sil-charis", "fonts-texgyre", "fonts-vollkorn", "fonts-wqy-microhei", "texlive-lang-chinese"),
)
PDFS = (
    *("debian-edu-doc-zh-cn", "debian-faq-zh-cn", "debian-reference-en", "debian-reference-zh-cn"),
    *("developers-reference", "gnuplot-doc", "maint-guide-zh-cn", "octave-doc", "r-doc-pdf"),
    *("r-cran-coin", "r-cran-lme4", "r-cran-party", "r-cran-sandwich", "r-cran-survival", "r-cran-vegan", "r-cran-zoo"),
    *("texlive-humanities-doc", "texlive-lang-chinese", "texlive-latex-recommended-doc", "texlive-publishers-doc"),
)


def fetch(work: Path) -> Path:
    """Unpack each package, without installing it, into a folder of its name under the folder returned."""
    debs, packages = work / "debs", work / "packages"
    debs.mkdir(parents=True, exist_ok=True)
    packages.mkdir(exist_ok=True)
    for name in sorted({*PROSE, *FONTS, *PDFS}):
        if not (packages / name).exists():
            subprocess.run(["apt-get", "download", name], cwd=debs, check=True)
            subprocess.run(["dpkg-deb", "-x", max(debs.glob(f"{name}_*.deb")), debs / name], check=True)
            (debs / name).rename(packages / name)
    return packages
