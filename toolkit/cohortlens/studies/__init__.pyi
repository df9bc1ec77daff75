from .karyotype import KaryotypeStudy as KaryotypeStudy
from .karyotype_article import KaryotypeArticle as KaryotypeArticle
from .sarcoma import SarcomaStudy as SarcomaStudy
from .sarcoma_article import SarcomaArticle as SarcomaArticle
from .stored.load import load_study as load_study
