from .pitch_contours import contours as contours
from .probing import layers as layers
from .probing import projection as projection
from .scores import confusions as confusions
from .scores import intervals as intervals
from .style import use_style as use_style
