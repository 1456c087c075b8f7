NAME        
ROWS
 N  Obj     
 G  r_1     
 G  r_2     
 G  r_3     
 G  r_4     
 G  r_5     
 G  r_6     
 L  r_7     
 L  r_8     
 L  r_9     
 L  r_10    
 L  r_11    
 L  r_12    
 L  r_13    
 L  r_14    
 L  r_15    
 L  r_16    
 L  r_17    
 L  r_18    
 L  r_19    
 L  r_20    
 L  r_21    
 L  r_22    
 L  r_23    
 L  r_24    
 L  r_25    
 L  r_26    
 L  r_27    
 L  r_28    
 L  r_29    
 L  r_30    
 L  r_31    
 L  r_32    
 L  r_33    
 L  r_34    
 L  r_35    
 L  r_36    
 L  r_37    
 L  r_38    
 L  r_39    
 L  r_40    
 L  r_41    
 L  r_42    
 L  r_43    
 L  r_44    
 L  r_45    
 L  r_46    
 L  r_47    
 L  r_48    
 L  r_49    
 L  r_50    
 L  r_51    
 L  r_52    
 L  r_53    
 L  r_54    
 L  r_55    
 L  r_56    
 L  r_57    
 L  r_58    
 L  r_59    
 L  r_60    
 L  r_61    
 L  r_62    
 L  r_63    
 L  r_64    
 L  r_65    
 L  r_66    
 L  r_67    
 L  r_68    
 L  r_69    
 L  r_70    
 L  r_71    
 L  r_72    
 L  r_73    
 L  r_74    
 L  r_75    
 L  r_76    
 L  r_77    
 L  r_78    
 L  r_79    
 L  r_80    
 L  r_81    
 L  r_82    
 L  r_83    
 L  r_84    
 L  r_85    
 L  r_86    
 L  r_87    
 L  r_88    
 L  r_89    
 L  r_90    
 L  r_91    
 L  r_92    
 L  r_93    
 L  r_94    
 L  r_95    
 L  r_96    
 L  r_97    
 L  r_98    
 L  r_99    
 L  r_100   
 L  r_101   
 L  r_102   
 L  r_103   
 L  r_104   
 L  r_105   
 L  r_106   
 L  r_107   
 L  r_108   
 L  r_109   
 L  r_110   
 L  r_111   
 L  r_112   
 L  r_113   
 L  r_114   
 L  r_115   
 L  r_116   
 L  r_117   
 L  r_118   
 L  r_119   
 L  r_120   
 L  r_121   
 L  r_122   
 L  r_123   
 L  r_124   
 L  r_125   
 L  r_126   
 L  r_127   
 L  r_128   
 L  r_129   
 L  r_130   
 L  r_131   
 L  r_132   
 L  r_133   
 L  r_134   
 L  r_135   
 L  r_136   
 L  r_137   
 L  r_138   
 L  r_139   
 L  r_140   
 L  r_141   
 L  r_142   
 L  r_143   
 L  r_144   
 L  r_145   
 L  r_146   
 L  r_147   
 L  r_148   
 L  r_149   
 L  r_150   
COLUMNS
    x_1       Obj       30.170000000000002
    x_1       r_1       1
    x_1       r_7       1
    x_1       r_13      -1
    x_1       r_31      1
    x_1       r_32      -1
    x_1       r_37      -1
    x_1       r_38      1
    x_2       Obj       30.170000000000002
    x_2       r_2       1
    x_2       r_8       1
    x_2       r_14      -1
    x_2       r_32      1
    x_2       r_33      -1
    x_2       r_38      -1
    x_2       r_39      1
    x_3       Obj       30.170000000000002
    x_3       r_3       1
    x_3       r_9       1
    x_3       r_15      -1
    x_3       r_33      1
    x_3       r_34      -1
    x_3       r_39      -1
    x_3       r_40      1
    x_4       Obj       30.170000000000002
    x_4       r_4       1
    x_4       r_10      1
    x_4       r_16      -1
    x_4       r_34      1
    x_4       r_35      -1
    x_4       r_40      -1
    x_4       r_41      1
    x_5       Obj       30.170000000000002
    x_5       r_5       1
    x_5       r_11      1
    x_5       r_17      -1
    x_5       r_35      1
    x_5       r_36      -1
    x_5       r_41      -1
    x_5       r_42      1
    x_6       Obj       30.170000000000002
    x_6       r_6       1
    x_6       r_12      1
    x_6       r_18      -1
    x_6       r_36      1
    x_6       r_42      -1
    MARK0000  'MARKER'                 'INTORG'
    x_7       Obj       1814.76
    x_7       r_7       -273
    x_7       r_13      113
    x_7       r_19      1
    x_7       r_20      -1
    x_7       r_25      -1
    x_8       Obj       1814.76
    x_8       r_8       -273
    x_8       r_14      113
    x_8       r_20      1
    x_8       r_21      -1
    x_8       r_26      -1
    x_9       Obj       1814.76
    x_9       r_9       -273
    x_9       r_15      113
    x_9       r_21      1
    x_9       r_22      -1
    x_9       r_27      -1
    x_10      Obj       1814.76
    x_10      r_10      -273
    x_10      r_16      113
    x_10      r_22      1
    x_10      r_23      -1
    x_10      r_28      -1
    x_11      Obj       1814.76
    x_11      r_11      -273
    x_11      r_17      113
    x_11      r_23      1
    x_11      r_24      -1
    x_11      r_29      -1
    x_12      Obj       1814.76
    x_12      r_12      -273
    x_12      r_18      113
    x_12      r_24      1
    x_12      r_30      -1
    x_13      Obj       3591.1399999999999
    x_13      r_19      -1
    x_13      r_25      1
    x_13      r_26      1
    x_13      r_27      1
    x_13      r_28      1
    x_14      Obj       3591.1399999999999
    x_14      r_20      -1
    x_14      r_26      1
    x_14      r_27      1
    x_14      r_28      1
    x_14      r_29      1
    x_15      Obj       3591.1399999999999
    x_15      r_21      -1
    x_15      r_27      1
    x_15      r_28      1
    x_15      r_29      1
    x_15      r_30      1
    x_16      Obj       3591.1399999999999
    x_16      r_22      -1
    x_16      r_28      1
    x_16      r_29      1
    x_16      r_30      1
    x_17      Obj       3591.1399999999999
    x_17      r_23      -1
    x_17      r_29      1
    x_17      r_30      1
    x_18      Obj       3591.1399999999999
    x_18      r_24      -1
    x_18      r_30      1
    MARK0001  'MARKER'                 'INTEND'
    x_19      Obj       35.399999999999999
    x_19      r_1       1
    x_19      r_43      1
    x_19      r_49      -1
    x_19      r_67      1
    x_19      r_68      -1
    x_19      r_73      -1
    x_19      r_74      1
    x_20      Obj       35.399999999999999
    x_20      r_2       1
    x_20      r_44      1
    x_20      r_50      -1
    x_20      r_68      1
    x_20      r_69      -1
    x_20      r_74      -1
    x_20      r_75      1
    x_21      Obj       35.399999999999999
    x_21      r_3       1
    x_21      r_45      1
    x_21      r_51      -1
    x_21      r_69      1
    x_21      r_70      -1
    x_21      r_75      -1
    x_21      r_76      1
    x_22      Obj       35.399999999999999
    x_22      r_4       1
    x_22      r_46      1
    x_22      r_52      -1
    x_22      r_70      1
    x_22      r_71      -1
    x_22      r_76      -1
    x_22      r_77      1
    x_23      Obj       35.399999999999999
    x_23      r_5       1
    x_23      r_47      1
    x_23      r_53      -1
    x_23      r_71      1
    x_23      r_72      -1
    x_23      r_77      -1
    x_23      r_78      1
    x_24      Obj       35.399999999999999
    x_24      r_6       1
    x_24      r_48      1
    x_24      r_54      -1
    x_24      r_72      1
    x_24      r_78      -1
    MARK0002  'MARKER'                 'INTORG'
    x_25      Obj       433.97000000000003
    x_25      r_43      -144
    x_25      r_49      63
    x_25      r_55      1
    x_25      r_56      -1
    x_25      r_61      -1
    x_26      Obj       433.97000000000003
    x_26      r_44      -144
    x_26      r_50      63
    x_26      r_56      1
    x_26      r_57      -1
    x_26      r_62      -1
    x_27      Obj       433.97000000000003
    x_27      r_45      -144
    x_27      r_51      63
    x_27      r_57      1
    x_27      r_58      -1
    x_27      r_63      -1
    x_28      Obj       433.97000000000003
    x_28      r_46      -144
    x_28      r_52      63
    x_28      r_58      1
    x_28      r_59      -1
    x_28      r_64      -1
    x_29      Obj       433.97000000000003
    x_29      r_47      -144
    x_29      r_53      63
    x_29      r_59      1
    x_29      r_60      -1
    x_29      r_65      -1
    x_30      Obj       433.97000000000003
    x_30      r_48      -144
    x_30      r_54      63
    x_30      r_60      1
    x_30      r_66      -1
    x_31      Obj       2571.9899999999998
    x_31      r_55      -1
    x_31      r_61      1
    x_31      r_62      1
    x_31      r_63      1
    x_31      r_64      1
    x_31      r_65      1
    x_32      Obj       2571.9899999999998
    x_32      r_56      -1
    x_32      r_62      1
    x_32      r_63      1
    x_32      r_64      1
    x_32      r_65      1
    x_32      r_66      1
    x_33      Obj       2571.9899999999998
    x_33      r_57      -1
    x_33      r_63      1
    x_33      r_64      1
    x_33      r_65      1
    x_33      r_66      1
    x_34      Obj       2571.9899999999998
    x_34      r_58      -1
    x_34      r_64      1
    x_34      r_65      1
    x_34      r_66      1
    x_35      Obj       2571.9899999999998
    x_35      r_59      -1
    x_35      r_65      1
    x_35      r_66      1
    x_36      Obj       2571.9899999999998
    x_36      r_60      -1
    x_36      r_66      1
    MARK0003  'MARKER'                 'INTEND'
    x_37      Obj       19.390000000000001
    x_37      r_1       1
    x_37      r_79      1
    x_37      r_85      -1
    x_37      r_103     1
    x_37      r_104     -1
    x_37      r_109     -1
    x_37      r_110     1
    x_38      Obj       19.390000000000001
    x_38      r_2       1
    x_38      r_80      1
    x_38      r_86      -1
    x_38      r_104     1
    x_38      r_105     -1
    x_38      r_110     -1
    x_38      r_111     1
    x_39      Obj       19.390000000000001
    x_39      r_3       1
    x_39      r_81      1
    x_39      r_87      -1
    x_39      r_105     1
    x_39      r_106     -1
    x_39      r_111     -1
    x_39      r_112     1
    x_40      Obj       19.390000000000001
    x_40      r_4       1
    x_40      r_82      1
    x_40      r_88      -1
    x_40      r_106     1
    x_40      r_107     -1
    x_40      r_112     -1
    x_40      r_113     1
    x_41      Obj       19.390000000000001
    x_41      r_5       1
    x_41      r_83      1
    x_41      r_89      -1
    x_41      r_107     1
    x_41      r_108     -1
    x_41      r_113     -1
    x_41      r_114     1
    x_42      Obj       19.390000000000001
    x_42      r_6       1
    x_42      r_84      1
    x_42      r_90      -1
    x_42      r_108     1
    x_42      r_114     -1
    MARK0004  'MARKER'                 'INTORG'
    x_43      Obj       468.22000000000003
    x_43      r_79      -64
    x_43      r_85      16
    x_43      r_91      1
    x_43      r_92      -1
    x_43      r_97      -1
    x_44      Obj       468.22000000000003
    x_44      r_80      -64
    x_44      r_86      16
    x_44      r_92      1
    x_44      r_93      -1
    x_44      r_98      -1
    x_45      Obj       468.22000000000003
    x_45      r_81      -64
    x_45      r_87      16
    x_45      r_93      1
    x_45      r_94      -1
    x_45      r_99      -1
    x_46      Obj       468.22000000000003
    x_46      r_82      -64
    x_46      r_88      16
    x_46      r_94      1
    x_46      r_95      -1
    x_46      r_100     -1
    x_47      Obj       468.22000000000003
    x_47      r_83      -64
    x_47      r_89      16
    x_47      r_95      1
    x_47      r_96      -1
    x_47      r_101     -1
    x_48      Obj       468.22000000000003
    x_48      r_84      -64
    x_48      r_90      16
    x_48      r_96      1
    x_48      r_102     -1
    x_49      Obj       839.79999999999995
    x_49      r_91      -1
    x_49      r_97      1
    x_49      r_98      1
    x_49      r_99      1
    x_49      r_100     1
    x_49      r_101     1
    x_50      Obj       839.79999999999995
    x_50      r_92      -1
    x_50      r_98      1
    x_50      r_99      1
    x_50      r_100     1
    x_50      r_101     1
    x_50      r_102     1
    x_51      Obj       839.79999999999995
    x_51      r_93      -1
    x_51      r_99      1
    x_51      r_100     1
    x_51      r_101     1
    x_51      r_102     1
    x_52      Obj       839.79999999999995
    x_52      r_94      -1
    x_52      r_100     1
    x_52      r_101     1
    x_52      r_102     1
    x_53      Obj       839.79999999999995
    x_53      r_95      -1
    x_53      r_101     1
    x_53      r_102     1
    x_54      Obj       839.79999999999995
    x_54      r_96      -1
    x_54      r_102     1
    MARK0005  'MARKER'                 'INTEND'
    x_55      Obj       25.57
    x_55      r_1       1
    x_55      r_115     1
    x_55      r_121     -1
    x_55      r_139     1
    x_55      r_140     -1
    x_55      r_145     -1
    x_55      r_146     1
    x_56      Obj       25.57
    x_56      r_2       1
    x_56      r_116     1
    x_56      r_122     -1
    x_56      r_140     1
    x_56      r_141     -1
    x_56      r_146     -1
    x_56      r_147     1
    x_57      Obj       25.57
    x_57      r_3       1
    x_57      r_117     1
    x_57      r_123     -1
    x_57      r_141     1
    x_57      r_142     -1
    x_57      r_147     -1
    x_57      r_148     1
    x_58      Obj       25.57
    x_58      r_4       1
    x_58      r_118     1
    x_58      r_124     -1
    x_58      r_142     1
    x_58      r_143     -1
    x_58      r_148     -1
    x_58      r_149     1
    x_59      Obj       25.57
    x_59      r_5       1
    x_59      r_119     1
    x_59      r_125     -1
    x_59      r_143     1
    x_59      r_144     -1
    x_59      r_149     -1
    x_59      r_150     1
    x_60      Obj       25.57
    x_60      r_6       1
    x_60      r_120     1
    x_60      r_126     -1
    x_60      r_144     1
    x_60      r_150     -1
    MARK0006  'MARKER'                 'INTORG'
    x_61      Obj       175.93000000000001
    x_61      r_115     -56
    x_61      r_121     17
    x_61      r_127     1
    x_61      r_128     -1
    x_61      r_133     -1
    x_62      Obj       175.93000000000001
    x_62      r_116     -56
    x_62      r_122     17
    x_62      r_128     1
    x_62      r_129     -1
    x_62      r_134     -1
    x_63      Obj       175.93000000000001
    x_63      r_117     -56
    x_63      r_123     17
    x_63      r_129     1
    x_63      r_130     -1
    x_63      r_135     -1
    x_64      Obj       175.93000000000001
    x_64      r_118     -56
    x_64      r_124     17
    x_64      r_130     1
    x_64      r_131     -1
    x_64      r_136     -1
    x_65      Obj       175.93000000000001
    x_65      r_119     -56
    x_65      r_125     17
    x_65      r_131     1
    x_65      r_132     -1
    x_65      r_137     -1
    x_66      Obj       175.93000000000001
    x_66      r_120     -56
    x_66      r_126     17
    x_66      r_132     1
    x_66      r_138     -1
    x_67      Obj       384.39999999999998
    x_67      r_127     -1
    x_67      r_133     1
    x_67      r_134     1
    x_67      r_135     1
    x_67      r_136     1
    x_68      Obj       384.39999999999998
    x_68      r_128     -1
    x_68      r_134     1
    x_68      r_135     1
    x_68      r_136     1
    x_68      r_137     1
    x_69      Obj       384.39999999999998
    x_69      r_129     -1
    x_69      r_135     1
    x_69      r_136     1
    x_69      r_137     1
    x_69      r_138     1
    x_70      Obj       384.39999999999998
    x_70      r_130     -1
    x_70      r_136     1
    x_70      r_137     1
    x_70      r_138     1
    x_71      Obj       384.39999999999998
    x_71      r_131     -1
    x_71      r_137     1
    x_71      r_138     1
    x_72      Obj       384.39999999999998
    x_72      r_132     -1
    x_72      r_138     1
    MARK0007  'MARKER'                 'INTEND'
RHS
    RHS_V     r_1       134
    RHS_V     r_2       201
    RHS_V     r_3       336
    RHS_V     r_4       403
    RHS_V     r_5       336
    RHS_V     r_6       201
    RHS_V     r_31      136
    RHS_V     r_32      136
    RHS_V     r_33      136
    RHS_V     r_34      136
    RHS_V     r_35      136
    RHS_V     r_36      136
    RHS_V     r_37      136
    RHS_V     r_38      136
    RHS_V     r_39      136
    RHS_V     r_40      136
    RHS_V     r_41      136
    RHS_V     r_42      136
    RHS_V     r_67      72
    RHS_V     r_68      72
    RHS_V     r_69      72
    RHS_V     r_70      72
    RHS_V     r_71      72
    RHS_V     r_72      72
    RHS_V     r_73      72
    RHS_V     r_74      72
    RHS_V     r_75      72
    RHS_V     r_76      72
    RHS_V     r_77      72
    RHS_V     r_78      72
    RHS_V     r_103     32
    RHS_V     r_104     32
    RHS_V     r_105     32
    RHS_V     r_106     32
    RHS_V     r_107     32
    RHS_V     r_108     32
    RHS_V     r_109     32
    RHS_V     r_110     32
    RHS_V     r_111     32
    RHS_V     r_112     32
    RHS_V     r_113     32
    RHS_V     r_114     32
    RHS_V     r_139     28
    RHS_V     r_140     28
    RHS_V     r_141     28
    RHS_V     r_142     28
    RHS_V     r_143     28
    RHS_V     r_144     28
    RHS_V     r_145     28
    RHS_V     r_146     28
    RHS_V     r_147     28
    RHS_V     r_148     28
    RHS_V     r_149     28
    RHS_V     r_150     28
BOUNDS
 UP BOUND     x_1       273
 UP BOUND     x_2       273
 UP BOUND     x_3       273
 UP BOUND     x_4       273
 UP BOUND     x_5       273
 UP BOUND     x_6       273
 BV BOUND     x_7     
 BV BOUND     x_8     
 BV BOUND     x_9     
 BV BOUND     x_10    
 BV BOUND     x_11    
 BV BOUND     x_12    
 BV BOUND     x_13    
 BV BOUND     x_14    
 BV BOUND     x_15    
 BV BOUND     x_16    
 BV BOUND     x_17    
 BV BOUND     x_18    
 UP BOUND     x_19      144
 UP BOUND     x_20      144
 UP BOUND     x_21      144
 UP BOUND     x_22      144
 UP BOUND     x_23      144
 UP BOUND     x_24      144
 BV BOUND     x_25    
 BV BOUND     x_26    
 BV BOUND     x_27    
 BV BOUND     x_28    
 BV BOUND     x_29    
 BV BOUND     x_30    
 BV BOUND     x_31    
 BV BOUND     x_32    
 BV BOUND     x_33    
 BV BOUND     x_34    
 BV BOUND     x_35    
 BV BOUND     x_36    
 UP BOUND     x_37      64
 UP BOUND     x_38      64
 UP BOUND     x_39      64
 UP BOUND     x_40      64
 UP BOUND     x_41      64
 UP BOUND     x_42      64
 BV BOUND     x_43    
 BV BOUND     x_44    
 BV BOUND     x_45    
 BV BOUND     x_46    
 BV BOUND     x_47    
 BV BOUND     x_48    
 BV BOUND     x_49    
 BV BOUND     x_50    
 BV BOUND     x_51    
 BV BOUND     x_52    
 BV BOUND     x_53    
 BV BOUND     x_54    
 UP BOUND     x_55      56
 UP BOUND     x_56      56
 UP BOUND     x_57      56
 UP BOUND     x_58      56
 UP BOUND     x_59      56
 UP BOUND     x_60      56
 BV BOUND     x_61    
 BV BOUND     x_62    
 BV BOUND     x_63    
 BV BOUND     x_64    
 BV BOUND     x_65    
 BV BOUND     x_66    
 BV BOUND     x_67    
 BV BOUND     x_68    
 BV BOUND     x_69    
 BV BOUND     x_70    
 BV BOUND     x_71    
 BV BOUND     x_72    
ENDATA
