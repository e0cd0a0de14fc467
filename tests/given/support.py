PREDICTOR = "A, 0, B, 0\n" + "B, 1\n" * 6 + "B, 0\n"  # Example 6.4
ROOMS = """episode,state,action,reward,next_state,done
1,hall,east,-1,lab,0
1,lab,exit,8,out,1
2,hall,east,-1,lab,0
2,lab,exit,8,out,1
3,hall,east,-1,stairs,0
3,stairs,exit,-4,out,1
"""
