"""Fit the direction in SigLIP 2's space that is 0 for English and names, and 1 for other languages.

The phrases are model-written.
"""

import numpy as np
from sklearn.linear_model import Ridge

from likewise import encoders
from likewise.encoders.nouns import shipped_for

ENGLISH = """
tree; house; flower; mountain; bread; child; window; river; a tree; an old house; yellow flowers
snow in the mountains; fresh bread on a table; a child looks out of the window; fishing by the river
A woman in a blue coat is walking past an old house with red doors.
Three children are climbing a tall tree while their father watches from below.
An old man sells bread and cheese at a busy market.; A hiker rests on a rock above the river.
a hibiscus; sycamore; chalet; pumpernickel loaf; transom; estuary; organic rye crispbread; focaccia
"""
NAMES = """
Anna Berg; Fernández; Schneider; Yamamoto; Novak; Dubois; Olga Petrova; Ravi; Sevilla; Nürnberg
Kyoto; Bordeaux; Nutella; Wasa Delikatess; Lavazza espresso; Haribo; DSC_0042; lot 7B; qpwo; 2016
"""
OTHERS = """
Baum; Haus; Blume; Berg; Brot; Kind; Fenster; Fluss; ein altes Haus; ein Kind schaut aus dem Fenster
arbre; maison; fleur; montagne; enfant; fenêtre; rivière; du pain frais sur une table
un vieil arbre; árbol; casa; flor; montaña; niño; ventana; río; flores amarillas
un anciano vende pan en el mercado
drzewo; kwiat; góra; chleb; dziecko; okno; rzeka; śnieg w górach; kobieta w niebieskim płaszczu
дерево; дом; цветок; гора; хлеб; окно; река; дети лезут на дерево; жёлтые цветы
树; 房子; 花; 面包; 孩子; 窗户; 河流; 山上的雪; 一个女人走过老房子
お花; パン; 子供; 窓; 川で釣りをする人
"""


def encoded(text):
    return encoder.encode_text(text.strip().replace("\n", "; ").split("; "))


encoder = encoders.create("siglip2")
plain, others = encoded(ENGLISH + NAMES.strip()), encoded(OTHERS)
fit = Ridge(alpha=0.05).fit(np.vstack([plain, others]), [0] * len(plain) + [1] * len(others))
np.save(shipped_for(encoder, "languages"), np.append(fit.coef_, fit.intercept_).astype(np.float32))
