"""Signs that a fact or an extra rests on a wrong tag or link, and is better left out."""
