from .articles.karyotype import KaryotypeArticle as KaryotypeArticle
from .articles.sarcoma import SarcomaArticle as SarcomaArticle
from .karyotype import KaryotypeStudy as KaryotypeStudy
from .sarcoma import SarcomaStudy as SarcomaStudy
from .stored.load import load_study as load_study
